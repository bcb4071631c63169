package labfile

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

	"headroom/loadtest/internal/spec"
)

// A host is judged by its text. A name is never looked up, since it could lead elsewhere a moment later.
// No message here repeats a URL, which may hold a password.

var hostName = regexp.MustCompile(`^[\w.-]+$`)

func (r *drillReader) allow(hosts []string) error {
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

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func (r *drillReader) checkHost(n *value, host string) {
	switch plain := plainHost(host); {
	case isLoopback(plain) || slices.Contains(r.allowedHosts, plain):
	case strings.Contains(n.verbatim(), host):
		n.fail("%s has the host %s, which is not loopback; use 127.0.0.1, or if it is yours to test, add --allow-host %s", n.key, host, plain)
	default:
		n.fail("%s has a host that is not loopback; use 127.0.0.1, or if it is yours to test, name it with --allow-host", n.key)
	}
}

func isPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port > 0
}

// listenerAt returns the name of the dependency whose listener a call to this address may reach.
func (r *drillReader) listenerAt(host, port string) string {
	isHere := func(host string) bool { return isLoopback(host) || net.ParseIP(host).IsUnspecified() }
	host = plainHost(host)
	for _, d := range r.Dependencies {
		ourHost, ourPort, _ := net.SplitHostPort(d.Listen)
		if strings.TrimLeft(port, "0") == ourPort && (host == ourHost || isHere(host) && isHere(ourHost)) {
			return d.Name
		}
	}
	return ""
}

func (r *drillReader) listen(n *value) string {
	host, port, err := net.SplitHostPort(strings.TrimSpace(r.expand(n, n.text(), asIs)))
	if err != nil || !isPort(port) {
		n.fail(`listen must be a host and a port from 1 to 65535, such as "127.0.0.1:9100"`)
		return ""
	}
	if host == "" && !slices.Contains(r.allowedHosts, "0.0.0.0") {
		n.fail(`with no host, listen opens the port to the whole network; write 127.0.0.1 before the colon, or add --allow-host 0.0.0.0`)
	}
	host = cmp.Or(host, "0.0.0.0")
	r.checkHost(n, host)
	if name := r.listenerAt(host, port); name != "" {
		n.fail("%s already listens on this port; give each dependency its own", name)
	}
	return net.JoinHostPort(plainHost(host), strings.TrimLeft(port, "0"))
}

var freshInHost = regexp.MustCompile(`^[^/]*//[^/?]*\{\{`)

func (r *drillReader) url(n *value) string {
	if n == nil {
		return ""
	}
	text := strings.TrimSpace(r.expand(n, n.text(), inURL))
	if n.key != "url" {
		refuseFresh(n, text)
	}
	u, err := url.Parse(text)
	switch {
	case freshInHost.MatchString(text):
		n.fail("%s can be in the path or the query of a URL, but not before them", spec.Fresh)
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.Port() != "" && !isPort(u.Port()):
		n.fail("%s must be a URL such as http://127.0.0.1:8080/path, with any special character in its password escaped", n.key)
	case strings.ContainsAny(text, " \t#"):
		n.fail("%s has a space or a #; write them as %%20 and %%23", n.key)
	default:
		password, _ := u.User.Password()
		r.keepLogin(u.User.Username(), password)
		r.keepQuery(u.RawQuery)
		r.checkHost(n, u.Hostname())
		if name := r.listenerAt(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])); name != "" {
			n.fail("%s leads to the drill's own listener for %s; it must lead to a service of yours", n.key, name)
		}
	}
	return text
}
