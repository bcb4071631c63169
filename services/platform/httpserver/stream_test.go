package httpserver

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/deadline"
)

// serving runs s until stop, which returns what Serve did.
func serving(t *testing.T, s *Server) (addr string, stop func() error) {
	s.config.Addr = "127.0.0.1:0"
	port, err := s.Listen(t.Context())
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- s.Serve(ctx, port) }()
	stop = sync.OnceValue(func() error { cancel(); return <-done })
	t.Cleanup(func() { _ = stop() })
	return port.Addr().String(), stop
}

func TestARouteHasItsOwnDeadlineWhichAClientCanOnlyShorten(t *testing.T) {
	s := newServer(t, Config{})
	left := func(c *gin.Context) {
		at, _ := c.Request.Context().Deadline()
		c.Header("Left", time.Until(at).String())
	}
	s.Route(http.MethodGet, "/long/:id", Limits{Deadline: time.Hour}, left)
	s.Route(http.MethodGet, "short", Limits{Deadline: time.Second}, left)
	s.Route(http.MethodPost, "/long/:id", Limits{BodyBytes: 1}, left)
	for _, c := range []struct{ method, path, asked, want string }{
		{"GET", "/long/1", "", "1h0m0s"},
		{"HEAD", "/long/1", "", "1h0m0s"},
		{"GET", "/long/1", "60000", "1m0s"},
		{"GET", "/long/1", "7200000", "1h0m0s"},
		{"GET", "/short", "", "1s"},
		{"POST", "/long/1", "", "2s"},
	} {
		synctest.Test(t, func(t *testing.T) {
			request, answer := httptest.NewRequest(c.method, c.path, nil), httptest.NewRecorder()
			request.Header.Set(deadline.Header, c.asked)
			routeHeadAsGet(s.Public).ServeHTTP(answer, request)
			assert.Equal(t, c.want, answer.Header().Get("Left"), c)
		})
	}
}

func TestARouteHasItsOwnBodyLimit(t *testing.T) {
	s := newServer(t, Config{Deadline: time.Minute})
	echo := Handle(func(c *gin.Context) error {
		body, err := ReadBody(c.Writer, c.Request)
		if err != nil {
			return err
		}
		return Send(c, body)
	})
	s.Route(http.MethodPost, "/large", Limits{BodyBytes: 1 << 20}, echo)
	s.Route(http.MethodPost, "/small", Limits{BodyBytes: 10}, echo)
	s.Public.POST("/usual", echo)
	addr, _ := serving(t, s)
	for path, limit := range map[string]int{"/large": 1 << 20, "/small": 10, "/usual": MaxBodyBytes} {
		for size, want := range map[int]int{limit: http.StatusOK, limit + 1: http.StatusRequestEntityTooLarge} {
			response, err := http.Post("http://"+addr+path, "text/plain", strings.NewReader(strings.Repeat("a", size)))
			require.NoError(t, err)
			body, err := io.ReadAll(response.Body)
			require.NoError(t, errors.Join(err, response.Body.Close()))
			assert.Equal(t, want, response.StatusCode, path)
			assert.Equal(t, want == http.StatusOK, len(body) == size, path)
		}
	}
}

func TestAFailureAfterTheFirstByteAbortsTheStreamAndIsCounted(t *testing.T) {
	for name, fail := range map[string]func(*gin.Context) error{
		"the model broke":   func(*gin.Context) error { return errors.New("the model broke") },
		"panic: a bug":      func(*gin.Context) error { panic("a bug") },
		"abort Handler":     func(*gin.Context) error { panic(http.ErrAbortHandler) },
		"deadline exceeded": func(c *gin.Context) error { <-c.Request.Context().Done(); return Send(c, []byte("late")) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t, Config{})
			log, err := os.Create(filepath.Join(t.TempDir(), "log"))
			require.NoError(t, err)
			defer log.Close()
			slog.SetDefault(slog.New(slog.NewTextHandler(log, nil)))
			s.Route(http.MethodGet, "/events", Limits{Deadline: 50 * time.Millisecond}, Handle(func(c *gin.Context) error {
				_, _ = c.Writer.WriteString("data: 1\n\n")
				return fail(c)
			}))
			addr, _ := serving(t, s)

			response, err := http.Get("http://" + addr + "/events")
			require.NoError(t, err)
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
			assert.Equal(t, "data: 1\n\n", string(body))
			assert.HTTPBodyContains(t, s.Admin.ServeHTTP, http.MethodGet, "/metrics", nil,
				`_count{error_type="aborted",http_request_method="GET",http_response_status_code="200",http_route="/events",url_scheme="http"} 1`)
			logged, err := os.ReadFile(log.Name())
			require.NoError(t, err)
			assert.Regexp(t, "ERROR.*after its answer began.*"+name, string(logged))

			_, err = io.ReadAll(ask(t, addr, "GET /events HTTP/1.0\r\n\r\n"))
			assert.ErrorContains(t, err, "reset", "HTTP/1.0 has no other way to tell")
		})
	}
}

func ask(t *testing.T, addr, request string) net.Conn {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", addr)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = io.WriteString(conn, request)
	require.NoError(t, err)
	return conn
}

func TestAStreamOutlastsTheOtherTimeoutsAndShutdownWaitsForIt(t *testing.T) {
	const short = 200 * time.Millisecond
	s := newServer(t, Config{Deadline: short, HeaderTimeout: short, WriteTimeout: short, KeepAlive: short, ShutdownTimeout: short})
	s.Route(http.MethodPost, "/events", Limits{Deadline: time.Minute}, Handle(func(c *gin.Context) error {
		_, err := ReadBody(c.Writer, c.Request)
		err = errors.Join(err, Send(c, []byte("first\n")))
		time.Sleep(lastCall + 2*short) // the silence is what is tested
		return errors.Join(err, Send(c, []byte("last\n")))
	}))
	addr, stop := serving(t, s)

	response, err := http.Post("http://"+addr+"/events", "text/plain", nil)
	require.NoError(t, err)
	defer response.Body.Close()
	events := bufio.NewReader(response.Body)
	_, err = events.ReadString('\n')
	require.NoError(t, err)
	require.NoError(t, stop())
	rest, err := io.ReadAll(events)
	assert.NoError(t, err)
	assert.Equal(t, "last\n", string(rest))
}

func TestARouteWithNoRequestDoesNotLengthenShutdown(t *testing.T) {
	s := newServer(t, Config{Deadline: time.Hour, ShutdownTimeout: 100 * time.Millisecond})
	s.Route(http.MethodPost, "/events", Limits{Deadline: time.Hour}, ok)
	s.Public.GET("/stuck", func(c *gin.Context) {
		c.Writer.Flush()
		<-c.Request.Context().Done()
	})
	addr, stop := serving(t, s)

	response, err := http.Get("http://" + addr + "/stuck")
	require.NoError(t, err)
	defer response.Body.Close()
	assert.ErrorContains(t, stop(), "still running 100ms after the signal")
}
