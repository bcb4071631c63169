// Package relay carries TCP connections to another address, so that they can be disturbed on the way.
package relay

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// A Relay is one port that leads to one address. It is safe for concurrent use.
type Relay struct {
	listener net.Listener
	to       string
	cancel   context.CancelFunc
	copying  sync.WaitGroup
	delay    atomic.Int64

	mu   sync.Mutex
	open map[net.Conn]struct{}
}

// Listen carries each connection to address on to another, until Close is called.
func Listen(address, to string) (*Relay, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	r := &Relay{listener: listener, to: to, cancel: cancel, open: map[net.Conn]struct{}{}}
	r.copying.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			r.copying.Go(func() { r.carry(ctx, conn) })
		}
	})
	return r, nil
}

// Addr is where it listens.
func (r *Relay) Addr() string { return r.listener.Addr().String() }

// Close ends every connection, and returns when the port is free.
func (r *Relay) Close() {
	r.cancel()
	_ = r.listener.Close() // fails only if it is closed
	r.copying.Wait()
}

func (r *Relay) carry(ctx context.Context, near net.Conn) {
	defer near.Close()
	far, err := new(net.Dialer).DialContext(ctx, "tcp", r.to)
	if err != nil {
		return
	}
	defer far.Close()
	defer context.AfterFunc(ctx, func() { _, _ = near.Close(), far.Close() })()
	r.mu.Lock()
	r.open[near] = struct{}{}
	r.mu.Unlock()
	r.copying.Go(func() {
		_, _ = io.Copy(near, far) // however it ends, so does the connection
		_ = near.Close()
	})
	_, _ = io.Copy(delayed{far, r}, near)
	r.mu.Lock()
	delete(r.open, near)
	r.mu.Unlock()
}

// Cut resets every connection, whatever is on its way.
func (r *Relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for conn := range r.open {
		_ = conn.(*net.TCPConn).SetLinger(0) // fails only on one that has just closed
		_ = conn.Close()
	}
}

// Delay holds back for that long whatever a client sends, and so makes each round trip longer. Zero ends it.
func (r *Relay) Delay(d time.Duration) { r.delay.Store(int64(d)) }

type delayed struct {
	to io.Writer
	by *Relay
}

func (d delayed) Write(p []byte) (int, error) {
	time.Sleep(time.Duration(d.by.delay.Load()))
	return d.to.Write(p)
}
