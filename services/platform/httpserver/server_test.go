package httpserver

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/deadline"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/telemetry"
)

func newServer(t *testing.T, c Config) *Server {
	tel, err := telemetry.Start(t.Context(), "shop", telemetry.Config{}.Sampler(), slog.LevelInfo)
	require.NoError(t, err)
	s, err := New("shop", c, tel, nil)
	require.NoError(t, err)
	return s
}

func TestAnAddressAloneGivesAServerThatFinishesItsRequests(t *testing.T) {
	s := newServer(t, Config{Addr: "127.0.0.1:0"})
	port, err := s.Listen(t.Context())
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	s.Public.GET("/stop", Handle(func(c *gin.Context) error {
		for stop(); !s.draining.Load(); {
			time.Sleep(time.Millisecond)
		}
		return c.Request.Context().Err()
	}))
	done := make(chan error)
	go func() { done <- s.Serve(ctx, port) }()

	response, err := http.Get("http://" + port.Addr().String() + "/stop")
	require.NoError(t, err)
	assert.NoError(t, response.Body.Close())
	assert.Equal(t, http.StatusOK, response.StatusCode)
	assert.NoError(t, <-done)
	assert.HTTPStatusCode(t, s.Admin.ServeHTTP, http.MethodGet, "/settings", nil, http.StatusNotFound)
}

func TestEveryRequestHasTheDeadlineOrTheShorterOneThatItAsksFor(t *testing.T) {
	s := newServer(t, Config{Deadline: time.Minute})
	s.Public.GET("/left", func(c *gin.Context) {
		at, _ := c.Request.Context().Deadline()
		c.String(http.StatusOK, time.Until(at).String())
	})
	for header, want := range map[string]string{"": "1m0s", "250": "250ms", "3600000": "1m0s", "soon": deadline.Header} {
		synctest.Test(t, func(t *testing.T) {
			request, answer := httptest.NewRequest(http.MethodGet, "/left", nil), httptest.NewRecorder()
			request.Header.Set(deadline.Header, header)
			s.Public.ServeHTTP(answer, request)
			assert.Contains(t, answer.Body.String(), want)
		})
	}
}

func TestAServerWithNoAddressSaysSo(t *testing.T) {
	assert.ErrorContains(t, newServer(t, Config{}).Run(t.Context()), "needs an Addr")
}

func TestAShutdownTimeoutSetToZeroDoesNotBecomeTheDefault(t *testing.T) {
	loaded, err := envconfig.Load("shop", declare, []string{"SHOP_SHUTDOWN_TIMEOUT=0s"})
	require.NoError(t, err)
	assert.Less(t, loaded.Config.withDefaults().ShutdownTimeout, time.Millisecond)
}
