package httpserver

import (
	"context"
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"headroom/services/platform/deadline"
	"headroom/services/platform/problem"
)

// Handle adapts a handler that returns an error, which becomes a problem document.
func Handle(handler func(*gin.Context) error) gin.HandlerFunc {
	return func(c *gin.Context) {
		if err := handler(c); err != nil {
			c.Abort()
			problem.Write(c.Writer, c.Request, err)
		}
	}
}

// NewRouter returns a router with /health and /ready, on which every request passes admit. New uses it
// for Public. Replace that router only to admit requests in another way, as behind a limit on
// workers. admit must then call WithDeadline before any wait, because the client's clock is running.
func (s *Server) NewRouter(admit func(*gin.Context) error) *gin.Engine {
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.ForwardedByClientIP = false // gin would trust any client's X-Forwarded-For
	router.HandleMethodNotAllowed = true
	router.Use(restoreHead, s.observer.observe, Handle(recoverPanic), s.closeIfDraining, Handle(admit))

	router.NoRoute(Handle(func(c *gin.Context) error {
		return problem.New(http.StatusNotFound, "there is no route %.80q", c.Request.URL.Path)
	}))
	router.NoMethod(Handle(func(c *gin.Context) error {
		allowed := strings.Replace(c.Writer.Header().Get("Allow"), "GET", "GET, HEAD", 1)
		c.Header("Allow", allowed)
		return problem.New(http.StatusMethodNotAllowed, "this route takes %s", allowed)
	}))
	router.GET("/health", ok)
	router.GET("/ready", Handle(s.checkReady), ok)
	return router
}

func ok(c *gin.Context) { c.JSON(http.StatusOK, gin.H{"status": "ok"}) }

func (s *Server) checkReady(c *gin.Context) error {
	if s.Ready == nil {
		return nil
	}
	return s.Ready(c.Request.Context())
}

// WithDeadline returns the request's context with its deadline: limit, or less if the client asks for less.
func WithDeadline(r *http.Request, limit time.Duration) (context.Context, context.CancelFunc, error) {
	timeout, err := deadline.Extract(r.Header, limit)
	if err != nil {
		return nil, nil, problem.New(http.StatusBadRequest, "%v", err)
	}
	ctx, cancel := context.WithTimeout(r.Context(), timeout)
	return ctx, cancel, nil
}

func (s *Server) admit(c *gin.Context) error {
	ctx, cancel, err := WithDeadline(c.Request, s.config.Deadline)
	if err != nil {
		return err
	}
	defer cancel()
	*c.Request = *c.Request.WithContext(ctx) // observe made this copy, so a second one is not needed
	c.Next()
	return nil
}

func recoverPanic(c *gin.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	c.Next()
	return nil
}
