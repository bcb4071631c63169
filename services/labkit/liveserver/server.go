// Package liveserver is httpserver for the labs. It adds PATCH /settings and a model of a servlet container: a
// pool of workers, limits on connections and threads, a listen backlog and a 408 for slow headers.
// A real service uses httpserver.
package liveserver

import (
	"context"
	"log/slog"
	"net/http"
	"runtime/debug"
	"runtime/pprof"
	"sync/atomic"
	"syscall"

	"headroom/services/labkit/livegate"
	"headroom/services/platform/httpserver"
	"headroom/services/platform/telemetry"
)

// Server is an httpserver.Server whose public port is behind the connections and workers gates.
type Server struct {
	*httpserver.Server
	// Workers starts as first come, first served. Replace it only before Run, and then call Configure.
	Workers Workers

	config      atomic.Pointer[Config]
	port        atomic.Pointer[syscall.Conn]
	connections *connectionGate
	telemetry   liveTelemetry
}

// New starts telemetry and builds the routers.
func New(ctx context.Context, service string, c Config, live Settings) (*Server, error) {
	s := &Server{}
	s.telemetry.configure(c.Telemetry)
	tel, err := telemetry.Start(ctx, service, &s.telemetry, &s.telemetry.level)
	if err != nil {
		return nil, err
	}
	if c.LogEveryRepeat {
		telemetry.LogEveryRepeat()
	}
	if s.Server, err = httpserver.New(service, c.Config, tel, live); err != nil {
		return nil, err
	}
	s.Public = s.NewRouter(s.admit)
	followRequests(s.HTTP)
	s.Workers, s.connections = inTurn{livegate.New(s.Gates.Add(WorkersGate))}, newConnectionGate(s.Gates)
	s.Configure(c)
	s.Admin.Handle("PATCH /settings", patchSettings(live))
	s.Admin.Handle("GET /settings/initial", httpserver.JSON(http.StatusOK, func(http.ResponseWriter, *http.Request) (any, error) {
		return live.Initial(), nil
	}))
	return s, reportChanges(live)
}

// Configure applies the live part of c.
func (s *Server) Configure(c Config) {
	s.config.Store(&c)
	s.telemetry.configure(c.Telemetry)
	s.Workers.Configure(c.Workers)
	s.connections.setLimit(c.Connections)
	s.applyBacklog()
	if c.MaxThreads > pprof.Lookup("threadcreate").Count() { // a lower one would end the process here
		debug.SetMaxThreads(c.MaxThreads)
	}
}

// Run serves, and runs each background job, until ctx ends.
func (s *Server) Run(ctx context.Context, jobs ...func(context.Context)) error {
	port, err := s.Listen(ctx)
	if err != nil {
		return err
	}
	s.port.Store(new(port.(syscall.Conn)))
	s.applyBacklog()
	return s.Serve(ctx, s.connections.wrap(port), jobs...)
}

func (s *Server) applyBacklog() {
	port, backlog := s.port.Load(), s.config.Load().Backlog
	if port == nil || backlog <= 0 {
		return
	}
	if err := setBacklog(*port, backlog); err != nil {
		slog.Warn("the listen backlog is unchanged", "error", err)
	}
}
