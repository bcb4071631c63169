package liveserver

import (
	"context"
	"net/http"

	"github.com/gin-gonic/gin"

	"headroom/services/platform/deadline"
	"headroom/services/platform/gate"
)

// Workers decides which requests get a slot of WorkersGate.
type Workers interface {
	Configure(gate.Config)
	// Take is gate.Gate's Acquire. The slot is nil for a request that is let in without a worker.
	Take(ctx context.Context, r *http.Request) (context.Context, *gate.Slot, error)
}

// inTurn treats all requests alike.
type inTurn struct{ *gate.Gate }

func (w inTurn) Take(ctx context.Context, _ *http.Request) (context.Context, *gate.Slot, error) {
	return w.Acquire(ctx)
}

// takeWorker holds a worker for the length of a request.
func (s *Server) takeWorker(ctx context.Context, r *http.Request) (_ context.Context, done func(), err error) {
	admitted, cancel := &admission{client: r.Context()}, func() {}
	if s.config.Load().IgnoreDisconnect {
		ctx, cancel = deadline.Detach(ctx)
	}
	if ctx, admitted.worker, err = s.Workers.Take(context.WithValue(ctx, admissionKey{}, admitted), r); err != nil {
		cancel()
		return ctx, nil, err
	}
	return ctx, func() { admitted.release(); cancel() }, nil
}

type admission struct {
	client context.Context
	worker *gate.Slot
}

func (a *admission) release() {
	if a.worker != nil {
		a.worker.Release()
	}
}

type admissionKey struct{}

// Client returns a context that ends when the request's client hangs up, and not at its deadline.
func Client(ctx context.Context) context.Context {
	if admitted, ok := ctx.Value(admissionKey{}).(*admission); ok {
		return admitted.client
	}
	return ctx
}

// ReleaseWorker lets the rest of a request run without its worker, as an async servlet does.
func ReleaseWorker(c *gin.Context) {
	c.Request.Context().Value(admissionKey{}).(*admission).release()
}
