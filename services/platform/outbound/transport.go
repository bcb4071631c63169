package outbound

import (
	"net"
	"net/http"
	"net/url"
	"time"

	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/net/http/httpproxy"
)

func newHTTPClient(name string, c Config) (_ *http.Client, err error) {
	standard := newTransport()
	var transport http.RoundTripper = standard
	if c.Transport != nil {
		if transport, err = c.Transport(standard); err != nil {
			return nil, err
		}
	}
	spanName := func(_ string, r *http.Request) string { return r.Method + " " + name }
	return &http.Client{
		Transport: otelhttp.NewTransport(hideQuery{transport}, otelhttp.WithSpanNameFormatter(spanName)),
		// A redirect would take the dependency's headers to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}

// hideQuery takes the query out of the address that otelhttp has put in the span. Some providers take their key there.
type hideQuery struct{ next http.RoundTripper }

func (h hideQuery) RoundTrip(r *http.Request) (*http.Response, error) {
	if span := trace.SpanFromContext(r.Context()); r.URL.RawQuery != "" && span.IsRecording() {
		shown := url.URL{Scheme: r.URL.Scheme, Host: r.URL.Host, Path: r.URL.Path, RawPath: r.URL.RawPath, RawQuery: "REDACTED"}
		span.SetAttributes(attribute.String("url.full", shown.String()))
	}
	return h.next.RoundTrip(r)
}

func newTransport() *http.Transport {
	// This is http.ProxyFromEnvironment, but that reads the variables only once in a process.
	proxyFor := httpproxy.FromEnvironment().ProxyFunc()
	return &http.Transport{
		Proxy:               func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) },
		DialContext:         (&net.Dialer{Timeout: 5 * time.Second}).DialContext,
		TLSHandshakeTimeout: 5 * time.Second,
		ForceAttemptHTTP2:   true,
		// The default of 2 would close most connections after one call. MaxConnsPerHost stays unset,
		// because it queues without a bound or a metric: that is the bulkhead's job.
		MaxIdleConnsPerHost: 256,
		// Under the server's keep-alive, so that we never send on a connection that it is closing.
		IdleConnTimeout: 15 * time.Second,
	}
}
