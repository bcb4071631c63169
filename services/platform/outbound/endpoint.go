package outbound

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"headroom/services/platform/deadline"
)

// endpoint is what every request to a dependency has in common. Any part may hold a secret, so no
// error quotes one.
type endpoint struct {
	prefix, query string
	header        http.Header
}

func newEndpoint(c Config) (endpoint, error) {
	base, err := parseURL(c.URL)
	if err != nil {
		return endpoint{}, fmt.Errorf("URL: %w", err)
	}
	header, err := parseHeaders(c.Headers)
	if err != nil {
		return endpoint{}, fmt.Errorf("headers: %w", err)
	}
	query := base.RawQuery
	base.RawQuery, base.ForceQuery, base.Fragment = "", false, ""
	return endpoint{strings.TrimSuffix(base.String(), "/"), query, header}, nil
}

func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("must be an http or https URL, such as http://127.0.0.1:8081")
	}
	// A password's / ? or # would end the host early, and the rest would be logged as the path.
	if strings.Contains(u.EscapedPath()+u.RawQuery+u.EscapedFragment(), "@") {
		return nil, errors.New("cannot tell where the password ends; percent-encode any of @ / ? # % in it")
	}
	return u, nil
}

func parseHeaders(text string) (http.Header, error) {
	header := http.Header{}
	for i, entry := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '|' }) {
		name, value, _ := strings.Cut(entry, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if value == "" || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf(`header %d is not of the form "Name: value"`, i+1)
		}
		header.Add(name, value)
	}
	return header, nil
}

// url puts path after the base URL's path, and its query after the base URL's query. It joins text,
// because url.JoinPath would resolve ".." and escape the path's "?".
func (e endpoint) url(path string) string {
	path, query, _ := strings.Cut(strings.ReplaceAll(path, "#", "%23"), "?")
	if path != "" && path[0] != '/' {
		path = "/" + path // or it would become part of the host
	}
	if query = strings.Trim(e.query+"&"+query, "&"); query != "" {
		path += "?" + query
	}
	return e.prefix + path
}

// newRequest returns a request that lasts as long as ctx, and that passes on the deadline of told.
func (e endpoint) newRequest(ctx, told context.Context, request Request) (*http.Request, error) {
	r, err := http.NewRequestWithContext(ctx, request.Method, e.url(request.Path), nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	var body []byte
	if request.Body != nil {
		if body, err = json.Marshal(request.Body); err != nil {
			return nil, err
		}
		r.Header.Set("Content-Type", "application/json")
	}
	if body != nil || request.Method != http.MethodGet {
		// When a reused connection dies, net/http silently resends a POST that has an Idempotency-Key:
		// a retry that no budget or metric sees. A body that it cannot rewind, even an empty one, stops it.
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	for _, header := range []http.Header{e.header, request.Header} {
		for name, values := range header {
			r.Header[http.CanonicalHeaderKey(name)] = slices.Clone(values)
		}
	}
	if host := e.header.Get("Host"); host != "" {
		r.Host = host // net/http ignores that header
	}
	deadline.Inject(told, r.Header)
	return r, nil
}

// withoutURL drops the *url.Error around err. It quotes the URL, whose user or query may be a key.
func withoutURL(err error) error {
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		return quoting.Err
	}
	return err
}
