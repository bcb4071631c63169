// Package toolcall serves tools over MCP with what the SDK leaves out. Left alone, the SDK runs any
// number of calls at once, for any length of time, for clients that have left and for any web page,
// and a panic in a tool ends the process.
package toolcall

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"headroom/services/labkit/livegate"
	"headroom/services/platform/gate"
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
