// Package httpserver is what every service has: a public port that gives each request a deadline, a
// span and a duration, an admin port that stays reachable when the public one is full, and a graceful end.
package httpserver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
	"go.opentelemetry.io/otel"
	"golang.org/x/sync/errgroup"

	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
	"headroom/services/platform/telemetry"
)

const maxHeaderBytes = 16 << 10

var errAdminExposed = errors.New("an admin address beyond loopback needs a token")

// Server holds the routers of one service. Add routes, then call Run.
type Server struct {
	Public *gin.Engine
	Admin  *http.ServeMux
	Gates  *gate.Registry
	// Ready, if set, decides GET /ready. It should check what the service cannot work without, and
	// not whether it is busy: taking a busy replica out of rotation overloads the others.
	Ready func(context.Context) error
	// HTTP serves Public on the public port. To add to its ConnState, wrap the function that is there.
	HTTP *http.Server

	config    Config
	telemetry *telemetry.Telemetry
	observer  *observer
	limits    map[route]limitedRoute
	open      atomic.Int64 // connections to the public port
	draining  atomic.Bool
}

// New builds the routers. If settings is nil, the admin port has no /settings.
func New(service string, c Config, tel *telemetry.Telemetry, settings Settings) (*Server, error) {
	if c = c.withDefaults(); c.AdminToken == "" && !IsLoopback(c.AdminAddr) {
		return nil, fmt.Errorf("%s must be set for %s: %w", envconfig.Variable(service+".admin.token"), c.AdminAddr, errAdminExposed)
	}
	gates, err := gate.NewRegistry(otel.GetMeterProvider())
	if err != nil {
		return nil, fmt.Errorf("register gate metrics: %w", err)
	}
	observer, err := newObserver()
	if err != nil {
		return nil, fmt.Errorf("register request metrics: %w", err)
	}
	s := &Server{Gates: gates, config: c, telemetry: tel, observer: observer, limits: map[route]limitedRoute{}}
	s.Public = s.NewRouter(s.admit)
	s.Admin = newAdmin(tel.Metrics, settings)
	s.HTTP = newHTTPServer(c)
	s.HTTP.ConnState = s.countOpen
	return s, nil
}

// Run serves, and runs each background job, until ctx ends. It then stops accepting, and returns
// once the accepted requests and the jobs have finished.
func (s *Server) Run(ctx context.Context, jobs ...func(context.Context)) error {
	port, err := s.Listen(ctx)
	if err != nil {
		return err
	}
	return s.Serve(ctx, port, jobs...)
}

// Listen opens the public port.
func (s *Server) Listen(ctx context.Context) (net.Listener, error) {
	if s.config.Addr == "" { // Go would take a random port on every interface
		return nil, errors.New("the server needs an Addr, such as 127.0.0.1:8080")
	}
	port, err := new(net.ListenConfig).Listen(ctx, "tcp", s.config.Addr)
	return DropStalled(port, s.patience), err
}

// Serve is Run on a public port that is already open. It closes the port. For TLS, wrap the port from
// Listen: clients that stop reading can be dropped only beneath TLS.
func (s *Server) Serve(ctx context.Context, publicPort net.Listener, jobs ...func(context.Context)) error {
	adminPort, err := new(net.ListenConfig).Listen(ctx, "tcp", s.config.AdminAddr)
	if err != nil {
		return errors.Join(err, publicPort.Close())
	}
	admin := newHTTPServer(s.config)
	admin.Handler = guard(s.config.AdminToken, s.Admin)
	s.HTTP.Handler = routeHeadAsGet(s.Public)
	slog.Info("listening", "addr", publicPort.Addr().String(), "admin", adminPort.Addr().String())

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return serve(s.HTTP, DropStalled(publicPort, s.patience)) })
	group.Go(func() error { return serve(admin, DropStalled(adminPort, s.patience)) })
	for _, job := range jobs {
		group.Go(func() error { job(ctx); return nil })
	}
	group.Go(func() error {
		<-ctx.Done()
		return errors.Join(s.drain(publicPort), admin.Close())
	})
	err = group.Wait()

	flushCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if err := s.telemetry.Flush(flushCtx); err != nil {
		slog.Warn("the last telemetry was not sent", "error", err)
	}
	return err
}

// newHTTPServer sets no WriteTimeout, which would cut a stream. DropStalled does its work.
func newHTTPServer(c Config) *http.Server {
	return &http.Server{
		ReadTimeout:    c.HeaderTimeout,
		IdleTimeout:    c.KeepAlive,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
}

func serve(server *http.Server, listener net.Listener) error {
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}
