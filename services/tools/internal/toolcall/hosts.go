package toolcall

import (
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"headroom/services/platform/envconfig"
	"headroom/services/platform/httpserver"
)

// Hosts lists, with commas between, the names by which clients may call the server.
//
// A web page can point its own name at our address, and the browser then takes us for the page's own
// site. Only the Host header shows that. The address that we listen on says nothing: behind Docker's
// port it is not loopback, and behind a sidecar it is.
type Hosts string

var hostName = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

// Declare declares the setting.
func (h *Hosts) Declare(d envconfig.Declarer) {
	d.Startup().Text((*string)(h), "allowed_hosts", "localhost", checkHosts,
		"The names or IP addresses by which clients may call /mcp, with commas between and no ports. localhost includes every loopback address.")
}

func checkHosts(list string) error {
	for entry := range strings.SplitSeq(list, ",") {
		host := canonical(entry)
		if _, err := netip.ParseAddr(host); err != nil && !hostName.MatchString(host) {
			return fmt.Errorf("%.60q is not a host name or an IP address; write no scheme, port or wildcard", entry)
		}
	}
	return nil
}

// allow reports whether a Host header names one of the hosts, on any port.
func (h Hosts) allow(header string) bool {
	host := canonical((&url.URL{Host: header}).Hostname())
	for entry := range strings.SplitSeq(string(h), ",") {
		if entry = canonical(entry); entry == host || entry == "localhost" && httpserver.IsLoopback(header) {
			return true
		}
	}
	return false
}

func canonical(host string) string {
	host = strings.TrimSpace(host)
	if addr, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return addr.String()
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}
