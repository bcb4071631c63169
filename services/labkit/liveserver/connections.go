package liveserver

import (
	"context"
	"net"
	"sync"

	"headroom/services/labkit/livegate"
	"headroom/services/platform/gate"
	"headroom/services/platform/httpserver"
)

// connectionGate counts open connections, idle ones too. At its limit it stops accepting, so later
// clients wait in the kernel's listen backlog.
type connectionGate struct {
	gate *livegate.Gate

	mu        sync.Mutex
	limit     int
	closed    bool
	current   context.Context // ends when the limit changes or the listener closes
	interrupt context.CancelFunc
}

func newConnectionGate(gates *gate.Registry) *connectionGate {
	g := &connectionGate{gate: livegate.New(gates.Add(connectionsGate))}
	g.current, g.interrupt = context.WithCancel(context.Background())
	return g
}

// setLimit wakes the accept loop. Idle connections could hold the old limit's slots for a long time.
func (g *connectionGate) setLimit(limit int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if limit == g.limit {
		return
	}
	g.limit = limit
	g.gate.Configure(gate.Config{Limit: limit, Wait: gate.MaxWait})
	g.interrupt()
	g.current, g.interrupt = context.WithCancel(context.Background())
}

func (g *connectionGate) acquire() (release func(), _ error) {
	for {
		g.mu.Lock()
		ctx, closed := g.current, g.closed
		g.mu.Unlock()
		if closed {
			return nil, net.ErrClosed
		}
		if _, release, err := g.gate.Acquire(ctx); err == nil {
			return release, nil
		}
	}
}

func (g *connectionGate) wrap(l net.Listener) net.Listener { return gatedListener{l, g} }

type gatedListener struct {
	net.Listener
	gate *connectionGate
}

func (l gatedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	release, err := l.gate.acquire()
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return gatedConn{&headerConn{Conn: conn.(httpserver.Conn)}, release}, nil
}

func (l gatedListener) Close() error {
	l.gate.mu.Lock()
	defer l.gate.mu.Unlock()
	l.gate.closed = true
	l.gate.interrupt()
	return l.Listener.Close()
}

type gatedConn struct {
	*headerConn
	release func()
}

func (c gatedConn) Close() error {
	defer c.release()
	return c.Conn.Close()
}
