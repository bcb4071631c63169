package outbound

import (
	"errors"
	"net/url"
	"strings"
	"time"

	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

// Config protects a service from one dependency, and the dependency from the service. Only URL is
// required: a zero Timeout, or a zero field of an enabled Breaker, takes the default of its setting.
type Config struct {
	URL      string
	Bulkhead gate.Config
	Timeout  time.Duration
	Breaker  BreakerConfig
	Retry    RetryConfig
	// Linger is how long a call goes on, and keeps its permit, after its caller has gone.
	Linger time.Duration
}

var defaults = envconfig.Defaults(func(c *Config, d envconfig.Declarer) { c.Declare(d, "", 0) })

// Gate describes the bulkhead of the dependency with this name.
func Gate(name string) gate.Spec { return gate.Spec{Name: name, Kind: gate.Dependency} }

// Declare declares the settings of a dependency that is never retried.
func (c *Config) Declare(d envconfig.Declarer, url string, permits int) {
	d.Startup().Text(&c.URL, "url", url, checkURL, "Base URL of the dependency.")
	d.Int(&c.Bulkhead.Limit, "permits", permits, 0, gate.MaxLimit, "The most calls that may be in progress at the dependency at once. 0 is unlimited.")
	c.Bulkhead.DeclareQueue(d, 75*time.Millisecond)
	d.Duration(&c.Timeout, "timeout", time.Second, time.Millisecond, gate.MaxWait, "Time for one call, from connecting to the end of the body.")
	c.Breaker.declare(d.Under("breaker"))
}

// DeclareReads declares the settings of a dependency that is only read, and so is safe to retry.
func (c *Config) DeclareReads(d envconfig.Declarer, url string, permits int) {
	c.Declare(d, url, permits)
	c.Retry.Declare(d)
	d.Duration(&c.Linger, "linger", time.Second, 0, gate.MaxWait,
		"Longest that a call keeps its permit after its caller has gone, while the dependency works on. 0s hangs up at once, as does a dependency with unlimited permits.")
}

func checkURL(text string) error {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("must be an http or https URL, such as http://127.0.0.1:8081")
	}
	// A password's / ? or # would end the host early, and the rest would be logged as the path.
	if strings.Contains(u.EscapedPath()+u.RawQuery+u.EscapedFragment(), "@") {
		return errors.New("cannot tell where the password ends; percent-encode any of @ / ? # % in it")
	}
	return nil
}
