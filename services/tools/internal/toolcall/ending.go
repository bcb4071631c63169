package toolcall

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
	"headroom/services/platform/problem"
)

// The outcomes of a call, as its result, its span and its metric name them.
const (
	ok         = "ok"
	refused    = "refused"
	shed       = "shed"
	timedOut   = "timeout"
	callerLeft = "caller_left"
	failed     = "failed"
)

// ending is what a client may know of how its call ended.
type ending struct{ outcome, resource, message string }

// explain is to tools what the problem package is to routes.
func (g *Guard) explain(ctx context.Context, err error) ending {
	if err == nil {
		return ending{outcome: ok}
	}
	if p, is := errors.AsType[*problem.Problem](err); is {
		return ending{refused, g.name, p.Detail}
	}
	if rejection, is := errors.AsType[*gate.Rejection](err); is {
		return ending{shed, rejection.Resource, rejection.Error() + tryAgain(err)}
	}
	if failure, is := errors.AsType[*outbound.Failure](err); is {
		switch failure.Outcome {
		case outbound.Shed:
			return ending{shed, failure.Resource, failure.Resource + " is shedding load" + tryAgain(err)}
		case outbound.TimedOut, outbound.PastDeadline:
			return ending{timedOut, failure.Resource, failure.Resource + " did not answer in time"}
		case outbound.Failed:
			slog.WarnContext(ctx, "tool failed", "tool", g.name, "error", err)
			return ending{failed, failure.Resource, "the call to " + failure.Resource + " failed"}
		}
	}
	switch {
	case errors.Is(err, context.Canceled):
		return ending{callerLeft, g.name, "the client left"}
	case errors.Is(err, context.DeadlineExceeded):
		return ending{timedOut, g.name, g.name + " did not finish before its deadline"}
	}
	slog.ErrorContext(ctx, "tool failed", "tool", g.name, "error", err)
	return ending{failed, g.name, "internal error in " + g.name + "; the service's log has it"}
}

// tryAgain passes on a dependency's Retry-After.
func tryAgain(err error) string {
	if wait := outbound.RetryAfter(err); wait > time.Second {
		return fmt.Sprintf("; try again in %.0f seconds", math.Ceil(wait.Seconds()))
	}
	return "; try again in a second"
}

// result makes a failure a tool error and not a protocol error, because that is the kind which a
// model gets to read. The text is for the model, and _meta for programs.
func (e ending) result() *mcp.CallToolResult {
	if e.outcome == ok {
		return nil // the SDK builds it from the tool's output
	}
	return &mcp.CallToolResult{
		IsError: true,
		Content: []mcp.Content{&mcp.TextContent{Text: e.message}},
		Meta:    mcp.Meta{"headroom/outcome": e.outcome, "headroom/resource": e.resource},
	}
}
