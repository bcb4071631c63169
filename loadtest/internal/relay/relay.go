// Package relay carries TCP connections to another address, so that they can be disturbed on the way.
package relay

import (
	"bytes"
	"context"
	"net"
	"sync"
)

// A Tap watches one connection, and may hold it up. The context that it gets ends when the client has
// gone. An error resets the connection.
type Tap interface {
	// Admit is called before the other address is dialled.
	Admit(ctx context.Context) error
	// Forward is called before each piece of what the client sends goes on, and Return before each piece of the answer does.
	Forward(ctx context.Context) error
	Return(answer []byte)
	Closed()
}

// A Relay is one port that leads to one address. It is safe for concurrent use.
type Relay struct {
	listeners []net.Listener
	dial      func(context.Context) (net.Conn, error)
	cancel    context.CancelFunc
	copying   sync.WaitGroup

	mu   sync.Mutex
	open map[net.Conn]context.CancelFunc
}

// Serve carries each connection to one that dial opens, through a new Tap, until Close is called.
func Serve(listeners []net.Listener, dial func(context.Context) (net.Conn, error), tap func() Tap) *Relay {
	ctx, cancel := context.WithCancel(context.Background())
	r := &Relay{listeners: listeners, dial: dial, cancel: cancel, open: map[net.Conn]context.CancelFunc{}}
	for _, listener := range listeners {
		r.copying.Go(func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				r.copying.Go(func() { r.carry(ctx, conn, tap()) })
			}
		})
	}
	return r
}

// Addr is where it listens.
func (r *Relay) Addr() string { return r.listeners[0].Addr().String() }

// Close ends every connection, and returns when the port is free.
func (r *Relay) Close() {
	r.cancel()
	for _, listener := range r.listeners {
		_ = listener.Close() // fails only if it is closed
	}
	r.copying.Wait()
}

// Cut resets every connection, whatever is on its way.
func (r *Relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for conn, end := range r.open {
		reset(conn)
		end()
	}
}

func reset(conn net.Conn) {
	_ = conn.(*net.TCPConn).SetLinger(0) // fails only on one that has just closed
	_ = conn.Close()
}

func (r *Relay) carry(ctx context.Context, near net.Conn, tap Tap) {
	defer tap.Closed()
	ctx, end := context.WithCancel(ctx)
	defer end()
	context.AfterFunc(ctx, func() { _ = near.Close() })
	defer r.remember(near, end)()

	present, sent := r.readAhead(ctx, near)
	if tap.Admit(present) != nil {
		reset(near)
		return
	}
	far, err := r.dial(ctx)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = far.Close() })
	r.copying.Go(func() {
		defer end()
		eachPiece(far, func(piece []byte) bool {
			tap.Return(piece)
			_, err := near.Write(piece)
			return err == nil
		})
	})
	for piece := range sent {
		if tap.Forward(present) != nil {
			reset(near)
			return
		}
		if _, err := far.Write(piece); err != nil {
			return
		}
	}
}

func (r *Relay) remember(conn net.Conn, end context.CancelFunc) (forget func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open[conn] = end
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.open, conn)
	}
}

// readAhead goes on reading while a Tap holds a piece, since that is the only way to notice that the client has gone.
func (r *Relay) readAhead(ctx context.Context, near net.Conn) (present context.Context, sent <-chan []byte) {
	present, gone := context.WithCancel(ctx)
	pieces := make(chan []byte, 8)
	r.copying.Go(func() {
		defer close(pieces)
		defer gone()
		eachPiece(near, func(piece []byte) bool {
			select {
			case pieces <- bytes.Clone(piece):
				return true
			case <-ctx.Done():
				return false
			}
		})
	})
	return present, pieces
}

// eachPiece reads until the connection ends, however it does, or until use returns false.
func eachPiece(conn net.Conn, use func([]byte) bool) {
	for buffer := make([]byte, 16<<10); ; {
		n, err := conn.Read(buffer)
		if n > 0 && !use(buffer[:n]) || err != nil {
			return
		}
	}
}
