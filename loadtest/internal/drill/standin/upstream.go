package standin

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"time"

	"headroom/loadtest/internal/drill/reach"
)

// upstreamConnectWithin is how long an upstream may take to accept a connection before it counts as down.
const upstreamConnectWithin = 5 * time.Second

// upstream is the real dependency behind a stand-in.
type upstream struct {
	url *url.URL
	// A bare transport follows no redirect, and this one takes no proxy from the environment.
	transport *http.Transport
	trouble   atomic.Pointer[string]
}

func newUpstream(address string, trust *tls.Config) (*upstream, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return nil, errors.New("upstream is not a URL") // err would quote it, with any secret
	}
	return &upstream{url: parsed, transport: &http.Transport{
		DialContext:         reach.Dialer(upstreamConnectWithin),
		TLSHandshakeTimeout: upstreamConnectWithin,
		TLSClientConfig:     trust.Clone(),
		MaxIdleConnsPerHost: 100,
		// Servers close an idle connection after as little as 2 seconds, and a POST that meets the close is lost.
		IdleConnTimeout:    time.Second,
		DisableCompression: true,
	}}, nil
}

// pass sends a call on. It calls answered when it has read the whole answer, or else failed, which must write one.
func (u *upstream) pass(w http.ResponseWriter, r *http.Request, body []byte, t treatment, answered func(status int), failed func()) {
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	proxy := httputil.ReverseProxy{
		Rewrite:   u.rewrite,
		Transport: u.transport,
		ModifyResponse: func(response *http.Response) error {
			if status := response.StatusCode; status >= http.StatusMultipleChoices {
				u.trouble.Store(new(fmt.Sprintf("answered status %d to %s %s. The drill puts the path of each call after that of upstream",
					status, r.Method, response.Request.URL.EscapedPath())))
			}
			if t.body != nil && response.ContentLength != 0 && r.Method != http.MethodHead {
				// ReverseProxy flushes each piece of a body that has no length.
				response.Body, response.ContentLength = t.pace(r.Context(), response.Header, response.Body), -1
			}
			response.Body = untilEnd{response.Body, func() { answered(response.StatusCode) }}
			return nil
		},
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) {
			if r.Context().Err() == nil {
				u.trouble.Store(new(describe(err)))
			}
			failed()
		},
		ErrorLog: log.New(io.Discard, "", 0),
	}
	proxy.ServeHTTP(w, r)
}

// untilEnd calls ended when the last of a body has been read.
type untilEnd struct {
	io.ReadCloser
	ended func()
}

func (b untilEnd) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err == io.EOF {
		b.ended()
	}
	return n, err
}

// describe completes "its upstream ...".
func describe(err error) string {
	return cmp.Or(reach.WhyNoTLS(err), fmt.Sprintf("does not answer (%v). Start it, correct upstream, or give a reply instead", err))
}

func (u *upstream) lastTrouble() string { return *cmp.Or(u.trouble.Load(), new("")) }

func (u *upstream) rewrite(r *httputil.ProxyRequest) {
	// ReverseProxy drops these, and the parts of a query that Go cannot parse.
	r.Out.URL.RawQuery = r.In.URL.RawQuery
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, ok := r.In.Header[name]; ok {
			r.Out.Header[name] = values
		}
	}
	r.SetURL(u.url)
	// A call to the bare listen address is one to the upstream's URL as it is written, with no slash added.
	if r.In.URL.Path == "/" && u.url.Path != "" {
		r.Out.URL.Path, r.Out.URL.RawPath = u.url.Path, u.url.RawPath
	}
	// Java's HttpClient asks to upgrade to HTTP/2. If the upstream agreed, later calls would pass unseen in a tunnel.
	for _, name := range []string{"Connection", "Upgrade", "Http2-Settings", "Expect"} {
		r.Out.Header.Del(name)
	}
	if user := u.url.User; user != nil && r.Out.Header.Get("Authorization") == "" {
		password, _ := user.Password()
		r.Out.SetBasicAuth(user.Username(), password)
	}
}
