package liveserver

import (
	"context"
	"net/http"

	"github.com/gin-gonic/gin"

	"headroom/services/labkit/livegate"
	"headroom/services/platform/deadline"
	"headroom/services/platform/gate"
)

// Workers decides which requests get a slot of WorkersGate.
type Workers interface {
	Configure(gate.Config)
	// Take is gate.Gate's Acquire for a request.
	Take(ctx context.Context, r *http.Request) (_ context.Context, release func(), _ error)
}

// inTurn treats all requests alike.
type inTurn struct{ *livegate.Gate }

func (w inTurn) Take(ctx context.Context, _ *http.Request) (_ context.Context, release func(), _ error) {
	return w.Acquire(ctx)
}

// admit gives a request the deadline that is in force, and holds a worker for its length.
func (s *Server) admit(c *gin.Context) error {
	config, admitted := s.config.Load(), &admission{client: c.Request.Context()}
	ctx, cancel, err := s.WithLimits(c, config.Deadline)
	if err != nil {
		return err
	}
	defer cancel()
	if config.IgnoreDisconnect {
		ctx, cancel = deadline.Detach(ctx)
		defer cancel()
	}
	if ctx, admitted.releaseWorker, err = s.Workers.Take(context.WithValue(ctx, admissionKey{}, admitted), c.Request); err != nil {
		return err
	}
	defer admitted.releaseWorker()
	*c.Request = *c.Request.WithContext(ctx) // the router has made this copy, so a second one is not needed
	c.Next()
	return nil
}

type admission struct {
	client        context.Context
	releaseWorker func()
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
	c.Request.Context().Value(admissionKey{}).(*admission).releaseWorker()
}
