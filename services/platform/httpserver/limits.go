package httpserver

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"

	"headroom/services/platform/deadline"
	"headroom/services/platform/problem"
)

// Limits are the bounds of one route, above or below the service's. A zero field keeps the service's.
type Limits struct {
	// Deadline replaces request.deadline. It covers the whole of a streamed answer.
	Deadline time.Duration
	// BodyBytes replaces MaxBodyBytes.
	BodyBytes int64
}

type route struct{ method, path string }

// limitedRoute counts its requests, so that its deadline lengthens a shutdown only while it has any.
type limitedRoute struct {
	Limits
	running *atomic.Int64
}

type bodyLimitKey struct{}

// Route adds a route to Public that has limits of its own, as a stream or an upload needs. They are
// not a middleware, because a request gets its deadline before any wait, and a context's deadline can
// only be shortened. Like gin, it panics on a route that is wrong.
func (s *Server) Route(method, path string, limits Limits, handlers ...gin.HandlerFunc) {
	if limits.Deadline < 0 || limits.BodyBytes < 0 {
		panic(fmt.Sprintf("%s %s has a negative limit: %+v", method, path, limits))
	}
	group := s.Public.Group(path) // which spells the path as FullPath will
	group.Handle(method, "", handlers...)
	own := limitedRoute{limits, new(atomic.Int64)}
	s.limits[route{method, group.BasePath()}] = own
	if method == http.MethodGet {
		s.limits[route{http.MethodHead, group.BasePath()}] = own
	}
}

// WithLimits returns the request's context with its route's limits. The deadline is the route's, or
// else usual, and less if the client asks for less.
func (s *Server) WithLimits(c *gin.Context, usual time.Duration) (context.Context, context.CancelFunc, error) {
	r := c.Request
	ctx, limits := r.Context(), s.limits[route{r.Method, c.FullPath()}]
	timeout, err := deadline.Extract(r.Header, cmp.Or(limits.Deadline, usual))
	if err != nil {
		return nil, nil, problem.New(http.StatusBadRequest, "%v", err)
	}
	if limits.BodyBytes > 0 {
		ctx = context.WithValue(ctx, bodyLimitKey{}, limits.BodyBytes)
		r.Body = http.MaxBytesReader(c.Writer, r.Body, limits.BodyBytes) // for a handler that reads it without ReadBody
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	if limits.running != nil {
		limits.running.Add(1)
		context.AfterFunc(ctx, func() { limits.running.Add(-1) })
	}
	return ctx, cancel, nil
}

func bodyLimit(ctx context.Context) int64 {
	own, _ := ctx.Value(bodyLimitKey{}).(int64)
	return cmp.Or(own, MaxBodyBytes)
}
