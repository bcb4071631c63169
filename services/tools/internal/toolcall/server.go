// Package toolcall serves tools over MCP with what the SDK leaves out. Left alone, the SDK runs any
// number of calls at once, for any length of time, for clients that have left and for any web page,
// and a panic in a tool ends the process.
package toolcall

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"headroom/services/labkit/livegate"
	"headroom/services/platform/gate"
	"headroom/services/platform/httpserver"
	"headroom/services/platform/problem"
)

const scope = "headroom/toolcall"

// Server is an MCP server. Give it tools with Add.
type Server struct {
	mcp       *mcp.Server
	gates     *gate.Registry
	shared    *livegate.Gate
	durations metric.Float64Histogram
}

// NewServer returns a server on which each call takes a slot of shared before one of its tool's own.
// That is a cap on all calls together, and no substitute for a bulkhead each.
func NewServer(gates *gate.Registry, shared *livegate.Gate) (*Server, error) {
	durations, err := otel.Meter(scope).Float64Histogram("headroom.tool.call.duration", metric.WithUnit("s"),
		metric.WithDescription("Time for a tool call, waits included. HTTP metrics count a failed call as a 200."),
		metric.WithExplicitBucketBoundaries(gate.SecondsBuckets()...))
	// The default capabilities promise notifications, for which a client would keep a request open.
	options := &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}}
	return &Server{
		mcp:   mcp.NewServer(&mcp.Implementation{Name: "headroom-tools", Version: "1"}, options),
		gates: gates, shared: shared, durations: durations,
	}, err
}

type requestKey struct{}

// Handler serves Streamable HTTP without sessions, so that any replica can answer any call and an
// idle client holds nothing.
func (s *Server) Handler() gin.HandlerFunc {
	origins := http.NewCrossOriginProtection()
	transport := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.mcp },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
	return httpserver.Handle(func(c *gin.Context) error {
		if origins.Check(c.Request) != nil {
			return problem.New(http.StatusForbidden, "the tools take no requests from other sites")
		}
		// The SDK would call a slow body malformed, and let invalid UTF-8 through to a tool.
		body, err := httpserver.ReadBody(c.Writer, c.Request)
		if err != nil {
			return err
		}
		c.Request.Body = io.NopCloser(bytes.NewReader(body))
		ctx := c.Request.Context()
		transport.ServeHTTP(c.Writer, c.Request.WithContext(context.WithValue(ctx, requestKey{}, ctx)))
		if !c.Writer.Written() {
			return ctx.Err() // the SDK gives up in silence, which would be an empty 200
		}
		return nil
	})
}

// requestContext returns the context of the HTTP request behind a call. The one that the SDK gives a
// tool keeps its values, but neither its deadline nor, for older clients, its cancellation.
func requestContext(call context.Context) context.Context {
	if ctx, ok := call.Value(requestKey{}).(context.Context); ok {
		return ctx
	}
	return call
}
