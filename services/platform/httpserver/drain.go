package httpserver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
)

// lastCall is how long an open connection may still bring a request after the signal.
const lastCall = time.Second

// drain does more than Shutdown, which drops any request that it has not yet read: to the client
// that is a lost connection and an unknown outcome. So first the port closes, and each connection
// gets an answer that tells its client not to use it again.
func (s *Server) drain(port net.Listener) error {
	began, timeout := time.Now(), s.config.ShutdownTimeout
	slog.Info("draining")
	s.draining.Store(true)
	_ = port.Close() // fails only if serving has failed, which Serve reports
	for end := time.Now().Add(min(lastCall, timeout/2)); time.Now().Before(end); {
		time.Sleep(10 * time.Millisecond) // first, since a connection that was just accepted is not counted yet
		if s.open.Load() == 0 {
			break
		}
	}
	for _, own := range s.limits {
		if own.running.Load() > 0 {
			timeout = max(timeout, own.Deadline) // or every deployment would cut the streams
		}
	}
	ctx, cancel := context.WithDeadline(context.Background(), began.Add(timeout))
	defer cancel()
	if err := s.HTTP.Shutdown(ctx); err != nil && ctx.Err() != nil {
		return errors.Join(fmt.Errorf("requests were still running %v after the signal: %w", timeout.Round(time.Millisecond), err), s.HTTP.Close())
	}
	return nil
}

// patience is how long a client may take none of its answer. It is short enough during a drain that
// such a client cannot make the drain fail.
func (s *Server) patience() time.Duration {
	if s.draining.Load() {
		return min(s.config.WriteTimeout, max(s.config.ShutdownTimeout/4, time.Millisecond))
	}
	return s.config.WriteTimeout
}

func (s *Server) countOpen(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		s.open.Add(1)
	case http.StateHijacked, http.StateClosed:
		s.open.Add(-1)
	}
}

func (s *Server) closeIfDraining(c *gin.Context) {
	if s.draining.Load() {
		c.Header("Connection", "close")
	}
}
