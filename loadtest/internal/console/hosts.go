package console

import (
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"headroom/services/platform/httpserver"
	"headroom/services/platform/problem"
)

const hostsVariable = "HEADROOM_CONSOLE_HOSTS"

// knownHosts stops DNS rebinding, by which a web page reads this port under the page's own name.
// A console with a token may listen beyond loopback. It then also answers to an IP address, which no
// page can rebind, to lab, its name in a container network, and to the names that its owner gave.
func (c *console) knownHosts(next http.Handler) http.Handler {
	names := strings.Fields(strings.ReplaceAll(os.Getenv(hostsVariable), ",", " "))
	if c.Token != "" {
		names = append(names, "lab")
		if own, err := url.Parse(c.Stack.Lab); err == nil && own.Host != "" {
			names = append(names, own.Host)
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := hostname(r.Host)
		named := slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(hostname(name), host) })
		if httpserver.IsLoopback(r.Host) || c.Token != "" && (named || net.ParseIP(host) != nil || c.hasToken(r)) {
			next.ServeHTTP(w, r)
			return
		}
		refusal := "the console answers only to a loopback Host, such as 127.0.0.1"
		if c.Token != "" {
			refusal += ", to an IP address, or to a name in " + hostsVariable
		}
		problem.Write(w, r, problem.New(http.StatusForbidden, "%s", refusal))
	})
}

func hostname(hostPort string) string { return (&url.URL{Host: hostPort}).Hostname() }
