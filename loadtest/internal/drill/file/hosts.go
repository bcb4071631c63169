package file

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"headroom/loadtest/internal/drill/secret"
	"headroom/loadtest/internal/yamlfile"
)

// A host is judged by its text. A name is never looked up, since it could lead elsewhere a moment later.
// No message here repeats a URL, which may hold a password.

var hostName = regexp.MustCompile(`^[\w.-]+$`)

func (r *reader) allow(hosts []string) error {
	for _, host := range hosts {
		host = plainHost(host)
		if _, err := netip.ParseAddr(host); err != nil && !hostName.MatchString(host) {
			return errors.New("--allow-host takes one host name or IP address, such as shop.test, with no http:// and no port")
		}
		r.allowedHosts = append(r.allowedHosts, host)
	}
	return nil
}

// plainHost gives one spelling for each host.
func plainHost(host string) string {
	host = strings.Trim(host, "[]")
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Unmap().String()
	}
	return strings.ToLower(host)
}

// IsLoopback reports whether a host needs no --allow-host.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func (r *reader) isAllowed(host string) bool {
	return IsLoopback(plainHost(host)) || slices.Contains(r.allowedHosts, plainHost(host))
}

func (r *reader) checkHost(n *yamlfile.Value, host string) {
	switch plain := plainHost(host); {
	case r.isAllowed(host):
	case strings.Contains(n.Verbatim(), host):
		n.Fail("%s has the host %s, which is not loopback; use 127.0.0.1, or if it is yours to test, add --allow-host %s", n.Key, host, plain)
	default:
		n.Fail("%s has a host that is not loopback; use 127.0.0.1, or if it is yours to test, name it with --allow-host", n.Key)
	}
}

func isPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port > 0
}

// listenerAt returns the name of the dependency whose listener a call to this address may reach.
func (r *reader) listenerAt(host, port string) string {
	isHere := func(host string) bool { return IsLoopback(host) || net.ParseIP(host).IsUnspecified() }
	host = plainHost(host)
	listeners := r.Dependencies
	if r.Relay != nil {
		listeners = append([]Dependency{{Name: "the database", Listen: r.Relay.Listen}}, listeners...)
	}
	for _, d := range listeners {
		ourHost, ourPort, _ := net.SplitHostPort(d.Listen)
		if strings.TrimLeft(port, "0") == ourPort && (host == ourHost || isHere(host) && isHere(ourHost)) {
			return d.Name
		}
	}
	return ""
}

func (r *reader) listen(n *yamlfile.Value) string {
	host, port, err := net.SplitHostPort(strings.TrimSpace(r.expand(n, n.Text(), asIs)))
	if err != nil || !isPort(port) {
		n.Fail(`%s must be a host and a port from 1 to 65535, such as "127.0.0.1:9100"`, n.Key)
		return ""
	}
	if host == "" && !slices.Contains(r.allowedHosts, "0.0.0.0") {
		n.Fail(`with no host, %s opens the port to the whole network; write 127.0.0.1 before the colon, or add --allow-host 0.0.0.0`, n.Key)
	}
	host = cmp.Or(host, "0.0.0.0")
	r.checkHost(n, host)
	if name := r.listenerAt(host, port); name != "" {
		n.Fail("%s already listens on this port; give each dependency its own", name)
	}
	return net.JoinHostPort(plainHost(host), strings.TrimLeft(port, "0"))
}

// Fill escapes a value only for a path or a query. Before them, one could choose the host.
var placeholderInHost = regexp.MustCompile(`^(?:[^/]*//)?[^/?]*\{\{`)

func (r *reader) url(n *yamlfile.Value) string {
	if n == nil {
		return ""
	}
	text := strings.TrimSpace(r.expand(n, n.Text(), inURL))
	u, err := url.Parse(text)
	switch {
	case placeholderInHost.MatchString(text):
		n.Fail("a placeholder can be in the path or the query of a URL, but not before them; write the host out, or take it from a ${VARIABLE}")
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.Port() != "" && !isPort(u.Port()):
		n.Fail("%s must be a URL such as http://127.0.0.1:8080/path, with any special character in its password escaped", n.Key)
	case strings.ContainsAny(text, " \t#"):
		n.Fail("%s has a space or a #; write them as %%20 and %%23", n.Key)
	default:
		password, _ := u.User.Password()
		r.keepLogin(u.User.Username(), password)
		r.keepQuery(u.RawQuery)
		r.keepFields(u.Path)
		for _, token := range secret.Tokens(u.Path) {
			r.keep(u.Path[token.From:token.To])
		}
		r.checkHost(n, u.Hostname())
		if name := r.listenerAt(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])); name != "" {
			n.Fail("%s leads to the drill's own listener for %s; it must lead to a service of yours", n.Key, name)
		}
	}
	return text
}
