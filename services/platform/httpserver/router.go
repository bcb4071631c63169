package httpserver

import (
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"

	"github.com/gin-gonic/gin"

	"headroom/services/platform/problem"
)

// Handle adapts a handler that returns an error, which becomes a problem document. Once the
// answer has begun, an error aborts the connection instead, and the request counts as failed.
func Handle(handler func(*gin.Context) error) gin.HandlerFunc {
	return func(c *gin.Context) {
		err := handler(c)
		if err == nil {
			return
		}
		c.Abort()
		if c.Writer.Written() || errors.Is(err, http.ErrAbortHandler) {
			_ = c.Error(brokenAnswer{err}) // it returns its argument
			return
		}
		problem.Write(c.Writer, c.Request, err)
	}
}

// NewRouter returns a router with /health and /ready, on which every request passes admit. New uses it
// for Public. Replace that router only to admit requests in another way, as behind a limit on
// workers. admit must then call WithLimits before any wait, because the client's clock is running.
func (s *Server) NewRouter(admit func(*gin.Context) error) *gin.Engine {
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.ForwardedByClientIP = false // gin would trust any client's X-Forwarded-For
	router.HandleMethodNotAllowed = true
	router.Use(restoreHead, s.observe, Handle(recoverPanic), s.closeIfDraining, Handle(admit))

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

// observe aborts last, since the panic that does so would skip the counting.
func (s *Server) observe(c *gin.Context) {
	s.observer.observe(c)
	abortIfBroken(c)
}

func ok(c *gin.Context) { c.JSON(http.StatusOK, gin.H{"status": "ok"}) }

func (s *Server) checkReady(c *gin.Context) error {
	if s.Ready == nil {
		return nil
	}
	return s.Ready(c.Request.Context())
}

func (s *Server) admit(c *gin.Context) error {
	ctx, cancel, err := s.WithLimits(c, s.config.Deadline)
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
		switch cause := recover(); cause {
		case nil:
		case http.ErrAbortHandler: // as from httputil.ReverseProxy
			err = http.ErrAbortHandler
		default:
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	c.Next()
	return nil
}
