// Package liveserver is httpserver for the labs. It adds PATCH /settings and a model of a servlet container: a
// pool of workers, limits on connections and threads, a listen backlog and a 408 for slow headers.
// A real service uses httpserver.
package liveserver

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"runtime/pprof"
	"sync/atomic"

	"github.com/gin-gonic/gin"

	"headroom/services/platform/gate"
	"headroom/services/platform/httpserver"
)

// Server is an httpserver.Server whose public port is behind the connections and workers gates.
// It repeats that one's fields, because promoted fields cannot be named in a literal.
type Server struct {
	Public *gin.Engine
	Admin  *http.ServeMux
	Gates  *gate.Registry
	Ready  func(context.Context) error
	// Workers starts as first come, first served. Replace it only before Run, and then call Configure.
	Workers Workers

	base        *httpserver.Server
	config      atomic.Pointer[Config]
	port        atomic.Pointer[net.TCPListener]
	connections *connectionGate
}

// New starts telemetry and builds the routers.
func New(ctx context.Context, service string, c Config, live Settings) (_ *Server, err error) {
	s := &Server{}
	hooks := httpserver.Hooks{Listener: s.listen, ConnState: followRequests, Admit: s.takeWorker}
	if s.base, err = httpserver.New(ctx, service, c.base(), live, hooks); err != nil {
		return nil, err
	}
	s.Public, s.Admin, s.Gates, s.base.Ready = s.base.Public, s.base.Admin, s.base.Gates, s.ready
	s.Workers, s.connections = inTurn{s.Gates.GateFor(WorkersGate)}, newConnectionGate(s.Gates)
	s.Configure(c)
	if live == nil {
		return s, nil
	}
	s.Admin.Handle("PATCH /settings", patchSettings(live))
	return s, reportChanges(live)
}

// Configure applies the live part of c.
func (s *Server) Configure(c Config) {
	s.config.Store(&c)
	s.base.Configure(c.base())
	s.Workers.Configure(c.Workers)
	s.connections.setLimit(c.Connections)
	s.applyBacklog()
	if c.MaxThreads > pprof.Lookup("threadcreate").Count() { // a lower one would end the process here
		debug.SetMaxThreads(c.MaxThreads)
	}
}

// Base returns the server underneath, for code that is also used without the labs.
func (s *Server) Base() *httpserver.Server { return s.base }

// Run serves, and runs each background job, as httpserver.Server.Run does.
func (s *Server) Run(ctx context.Context, jobs ...func(context.Context)) error {
	s.base.Public, s.base.Admin = s.Public, s.Admin
	return s.base.Run(ctx, jobs...)
}

func (s *Server) ready(ctx context.Context) error {
	if s.Ready == nil {
		return nil
	}
	return s.Ready(ctx)
}

func (s *Server) listen(port *net.TCPListener) net.Listener {
	s.port.Store(port)
	s.applyBacklog()
	return s.connections.wrap(port)
}

func (s *Server) applyBacklog() {
	port, backlog := s.port.Load(), s.config.Load().Backlog
	if port == nil || backlog <= 0 {
		return
	}
	if err := setBacklog(port, backlog); err != nil {
		slog.Warn("the listen backlog is unchanged", "error", err)
	}
}
