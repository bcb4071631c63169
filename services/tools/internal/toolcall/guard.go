package toolcall

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"headroom/services/labkit/livegate"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

// Config bounds one tool.
type Config struct {
	Bulkhead gate.Config
	Deadline time.Duration
}

// Gate describes the bulkhead of the tool with this name.
func Gate(name string) gate.Spec { return gate.Spec{Name: name, Kind: gate.Admission} }

// Declare declares the settings of a tool.
func (c *Config) Declare(d envconfig.Declarer, permits int) {
	d.Int(&c.Bulkhead.Limit, "permits", permits, 0, gate.MaxLimit, "Most calls of the tool running at once. 0 is unlimited.")
	c.Bulkhead.DeclareQueue(d, 75*time.Millisecond)
	d.Duration(&c.Deadline, "deadline", time.Second, time.Millisecond, gate.MaxWait, "Time for one call, waits included. Keep it under request.deadline.")
}

// Guard is the bulkhead and the deadline of one tool.
type Guard struct {
	server   *Server
	name     string
	bulkhead *livegate.Gate
	deadline atomic.Int64
}

// Configure applies c. Calls must not overlap.
func (g *Guard) Configure(c Config) {
	g.bulkhead.Configure(c.Bulkhead)
	g.deadline.Store(int64(c.Deadline))
}

// Add serves work as a tool, behind a gate of the tool's name. Configure the guard before serving.
// work must stop when its context ends, and may return a *problem.Problem to refuse its input.
func Add[In, Out any](s *Server, tool *mcp.Tool, work func(context.Context, In) (Out, error)) *Guard {
	g := &Guard{server: s, name: tool.Name, bulkhead: livegate.New(s.gates.Add(Gate(tool.Name)))}
	mcp.AddTool(s.mcp, tool, func(ctx context.Context, request *mcp.CallToolRequest, in In) (*mcp.CallToolResult, Out, error) {
		var out Out
		end := g.call(requestContext(ctx), len(request.Params.Arguments), func(ctx context.Context) (err error) {
			out, err = work(ctx, in)
			return err
		})
		return end.result(), out, nil
	})
	return g
}

func (g *Guard) call(ctx context.Context, size int, work func(context.Context) error) ending {
	start := time.Now()
	ctx, span := otel.Tracer(scope).Start(ctx, "tool "+g.name,
		trace.WithAttributes(attribute.String("tool.name", g.name), attribute.Int("tool.request_size", size)))
	defer span.End()
	ctx, cancel := context.WithTimeout(ctx, time.Duration(g.deadline.Load()))
	defer cancel()

	end := g.run(ctx, work)
	span.SetAttributes(attribute.String("tool.outcome", end.outcome))
	if end.outcome != ok {
		span.SetStatus(codes.Error, end.message)
	}
	g.server.durations.Record(ctx, time.Since(start).Seconds(),
		metric.WithAttributes(attribute.String("tool", g.name), attribute.String("outcome", end.outcome)))
	return end
}

// run does the work on the caller's goroutine. Answering at the deadline and leaving the work behind
// would free a permit whose resource is still in use. A call that must go on uses KeepPermits.
func (g *Guard) run(ctx context.Context, work func(context.Context) error) (end ending) {
	defer func() {
		if cause := recover(); cause != nil { // the SDK's goroutine is beyond the router's recovery
			end = g.explain(ctx, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
	}()
	arrived := time.Now()
	ctx, release, err := g.admit(ctx)
	trace.SpanFromContext(ctx).SetAttributes(attribute.Float64("bulkhead.wait_ms", time.Since(arrived).Seconds()*1000))
	if err != nil {
		return g.explain(ctx, err)
	}
	defer release()

	err = work(ctx)
	if _, rejected := errors.AsType[*gate.Rejection](err); rejected && ctx.Err() != nil {
		err = ctx.Err() // work was done and time ran out, so this is no cheap refusal
	}
	return g.explain(ctx, err)
}
