// Package problem turns errors into RFC 9457 problem documents. It is the one place where the
// platform's errors get an HTTP status.
package problem

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/http"
	"strconv"

	"go.opentelemetry.io/otel/trace"

	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
)

// StatusClientLeft is nginx's code for a client that closed the connection. Nobody reads the answer,
// but it keeps departures out of the count of server errors.
const StatusClientLeft = 499

// Problem is an error that a client may see.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	// Resource names the gate that was full or the dependency that failed.
	Resource string `json:"resource,omitempty"`
	TraceID  string `json:"trace_id,omitempty"`
}

// New returns a problem whose detail names the cause.
func New(status int, format string, args ...any) *Problem {
	return &Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: fmt.Sprintf(format, args...)}
}

func (p *Problem) Error() string { return p.Detail }

func (p *Problem) of(resource string) *Problem {
	p.Resource = resource
	return p
}

// Write answers a request with the problem that err stands for.
func Write(w http.ResponseWriter, r *http.Request, err error) {
	ctx, p := r.Context(), *from(err)
	if span := trace.SpanContextFromContext(ctx); span.HasTraceID() {
		p.TraceID = span.TraceID().String()
	}
	switch p.Status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusServiceUnavailable:
		// Counted but not logged: shedding has to stay cheap.
		w.Header().Set("Retry-After", strconv.Itoa(retryAfter(err)))
	case http.StatusBadGateway, http.StatusGatewayTimeout:
		slog.WarnContext(ctx, "request failed", "status", p.Status, "error", err)
	case http.StatusInternalServerError:
		slog.ErrorContext(ctx, "request failed", "status", p.Status, "error", err)
	}
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // fails only if the client has left
}

// retryAfter returns the seconds that a client should wait. They differ from one client to the next,
// or all who were shed together would come back together.
func retryAfter(err error) int {
	asked := int(math.Ceil(outbound.RetryAfter(err).Seconds()))
	if _, answered := errors.AsType[*outbound.Failure](err); answered && asked > 0 {
		return asked // the dependency chose it for this call
	}
	return max(asked, 1) + rand.IntN(3)
}

func from(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	if rejection, ok := errors.AsType[*gate.Rejection](err); ok {
		return New(http.StatusServiceUnavailable, "%v", rejection).of(rejection.Resource)
	}
	if failure, ok := errors.AsType[*outbound.Failure](err); ok {
		switch failure.Outcome {
		case outbound.Shed:
			return New(http.StatusServiceUnavailable, "%s is shedding load", failure.Resource).of(failure.Resource)
		case outbound.TimedOut, outbound.PastDeadline:
			return New(http.StatusGatewayTimeout, "%s did not answer in time", failure.Resource).of(failure.Resource)
		case outbound.Failed:
			return New(http.StatusBadGateway, "the call to %s failed", failure.Resource).of(failure.Resource)
		}
	}
	switch {
	case errors.Is(err, context.Canceled):
		return New(StatusClientLeft, "the client left")
	case errors.Is(err, context.DeadlineExceeded):
		return New(http.StatusGatewayTimeout, "the request's deadline passed")
	}
	return New(http.StatusInternalServerError, "internal error; the service's log has its cause")
}
