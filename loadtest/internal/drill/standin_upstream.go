package drill

import (
	"bytes"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"time"
)

// upstreamConnectWithin is how long an upstream may take to accept a connection before it counts as down.
const upstreamConnectWithin = 5 * time.Second

// upstream is the real dependency behind a stand-in.
type upstream struct {
	url *url.URL
	// A bare transport follows no redirect, and this one takes no proxy from the environment.
	transport *http.Transport
}

func newUpstream(address string) (*upstream, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return nil, errors.New("upstream is not a URL") // err would quote it, with any secret
	}
	return &upstream{url: parsed, transport: &http.Transport{
		DialContext:         (&net.Dialer{Timeout: upstreamConnectWithin}).DialContext,
		TLSHandshakeTimeout: upstreamConnectWithin,
		MaxIdleConnsPerHost: 100,
		// Servers close an idle connection after as little as 2 seconds, and a POST that meets the close is lost.
		IdleConnTimeout:    time.Second,
		DisableCompression: true,
	}}, nil
}

// pass sends a call on. It calls answered before it copies the answer, or else failed, which must write one.
func (u *upstream) pass(w http.ResponseWriter, r *http.Request, body []byte, answered func(status int), failed func()) {
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	proxy := httputil.ReverseProxy{
		Rewrite:   u.rewrite,
		Transport: u.transport,
		ModifyResponse: func(response *http.Response) error {
			answered(response.StatusCode)
			return nil
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { failed() },
		ErrorLog:     log.New(io.Discard, "", 0),
	}
	proxy.ServeHTTP(w, r)
}

func (u *upstream) rewrite(r *httputil.ProxyRequest) {
	// ReverseProxy drops these, and the parts of a query that Go cannot parse.
	r.Out.URL.RawQuery = r.In.URL.RawQuery
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, ok := r.In.Header[name]; ok {
			r.Out.Header[name] = values
		}
	}
	r.SetURL(u.url)
	// Java's HttpClient asks to upgrade to HTTP/2. If the upstream agreed, later calls would pass unseen in a tunnel.
	for _, name := range []string{"Connection", "Upgrade", "Http2-Settings", "Expect"} {
		r.Out.Header.Del(name)
	}
	if user := u.url.User; user != nil && r.Out.Header.Get("Authorization") == "" {
		password, _ := user.Password()
		r.Out.SetBasicAuth(user.Username(), password)
	}
}
