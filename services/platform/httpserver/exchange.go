package httpserver

import (
	"net"
	"net/http"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

// An exchange is the labels of a request and its answer. It holds nothing that a client can choose
// freely, so no client can add series.
type exchange struct {
	method, route string
	tls           bool
	status        int
	failure       string
}

// other is OpenTelemetry's value for what is on no list.
const other = "_OTHER"

// The values of error.type, besides the status of a 5xx.
const (
	failureClientLeft = "client_left"
	failureAborted    = "aborted"
)

// failure returns the error.type of a request that has been handled, which is empty if all went well.
func failure(c *gin.Context, clientLeft bool) string {
	switch status := c.Writer.Status(); {
	case status >= http.StatusInternalServerError && brokenBy(c) == nil:
		return strconv.Itoa(status)
	case clientLeft:
		return failureClientLeft
	case len(c.Errors) == 0:
		return ""
	case brokenBy(c) != nil:
		return failureAborted
	}
	return other
}

func (e exchange) attributes() []attribute.KeyValue {
	scheme := "http"
	if e.tls {
		scheme = "https"
	}
	all := []attribute.KeyValue{
		attribute.String("http.request.method", e.method), attribute.Int("http.response.status_code", e.status), attribute.String("url.scheme", scheme),
	}
	if e.route != "" {
		all = append(all, attribute.String("http.route", e.route))
	}
	if e.failure != "" {
		all = append(all, attribute.String("error.type", e.failure))
	}
	return all
}

// describe fills in a span that is recorded. r is the request as it arrived.
func (e exchange) describe(span trace.Span, c *gin.Context, r *http.Request) {
	name := e.method
	if name == other {
		name = "HTTP"
	}
	span.SetName(strings.TrimSpace(name + " " + e.route))
	all := append(e.attributes(),
		attribute.String("url.path", r.URL.EscapedPath()), attribute.String("client.address", c.ClientIP()),
		attribute.String("network.protocol.version", strings.TrimPrefix(r.Proto, "HTTP/")))
	if host, port, err := net.SplitHostPort(r.RemoteAddr); err == nil {
		number, _ := strconv.Atoi(port) // net/http wrote it
		all = append(all, attribute.String("network.peer.address", host), attribute.Int("network.peer.port", number))
	}
	if e.method != r.Method {
		all = append(all, attribute.String("http.request.method_original", clip(r.Method)))
	}
	if agent := r.UserAgent(); agent != "" {
		all = append(all, attribute.String("user_agent.original", clip(agent)))
	}
	if size := c.Writer.Size(); size > 0 {
		all = append(all, attribute.Int("http.response.body.size", size))
	}
	span.SetAttributes(all...)
	if e.failure != "" {
		span.SetStatus(codes.Error, clip(c.Errors.String()))
	}
}

// clip makes text from outside fit for a span. One string that is not UTF-8 would fail the export of its whole batch.
func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), 256)], "") }

func knownMethod(method string) string {
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete,
		http.MethodOptions, http.MethodConnect, http.MethodTrace:
		return method
	}
	return other
}
