package chaos

import (
	"net/url"

	"headroom/loadtest/internal/relay"
)

// A network has a relay in each path that money or identity takes, by the setting that names the path.
type network map[string]*relay.Delaying

func (n network) reroute(wiring map[string]string) error {
	for _, name := range []string{"order.database.url", "auth.database.url", "order.payment.url", "order.auth.url"} {
		u, err := url.Parse(wiring[name])
		if err != nil {
			return err
		}
		between, err := relay.Listen("127.0.0.1:0", u.Host)
		if err != nil {
			return err
		}
		u.Host = between.Addr()
		n[name], wiring[name] = between, u.String()
	}
	return nil
}

func (n network) cut() {
	for _, between := range n {
		between.Cut()
	}
}

func (n network) close() {
	for _, between := range n {
		between.Close()
	}
}
