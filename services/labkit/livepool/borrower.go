package livepool

import (
	"context"
	"sync"

	"github.com/jackc/pgx/v5"

	"headroom/services/platform/dbpool"
)

// Borrower takes connections by hand for one request, as with pgxpool's Acquire or JDBC's getConnection.
// dbpool offers no such thing, because a connection that is taken by hand can be forgotten.
type Borrower struct {
	pool  *Pool
	taken []*Conn
}

// Conn is a connection that is lent until Release.
type Conn struct {
	*pgx.Conn
	giveBack func()
}

// Release gives the connection back. Later calls do nothing.
func (c *Conn) Release() {
	if c.giveBack != nil {
		c.giveBack()
		c.giveBack = nil
	}
}

// Borrower returns one for a single goroutine, which must call Leave when it has finished.
func (p *Pool) Borrower() *Borrower { return &Borrower{pool: p} }

// Acquire waits for a connection as Use does. A leak report names the line that called it.
func (b *Borrower) Acquire(ctx context.Context) (*Conn, error) {
	ctx = dbpool.ForCaller(ctx)
	lent, released, ended := make(chan *pgx.Conn), make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- b.pool.Use(ctx, func(_ context.Context, conn *pgx.Conn) error {
			lent <- conn
			<-released
			return nil
		})
	}()
	select {
	case err := <-ended:
		return nil, err
	case raw := <-lent:
		conn := &Conn{Conn: raw, giveBack: func() {
			close(released)
			<-ended
		}}
		b.taken = append(b.taken, conn)
		return conn, nil
	}
}

// Leave says that nothing will use the borrower's connections again. Those that it did not release
// are leaked if the pool keeps leaks, and otherwise go back.
func (b *Borrower) Leave() {
	for _, conn := range b.taken {
		if conn.giveBack != nil {
			b.pool.forgotten.add(conn)
		}
	}
	b.taken = nil
}

// KeepLeaks says whether a forgotten connection stays lent. Turning it off takes them all back, which
// in a real service needs a restart.
func (p *Pool) KeepLeaks(keep bool) { p.forgotten.setKeep(keep) }

// forgotten has the connections whose borrowers have left, so it is safe to take them back.
type forgotten struct {
	mu    sync.Mutex
	keep  bool
	conns []*Conn
}

func (f *forgotten) add(conn *Conn) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.keep {
		f.conns = append(f.conns, conn)
	} else {
		conn.Release()
	}
}

func (f *forgotten) setKeep(keep bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.keep = keep; keep {
		return
	}
	for _, conn := range f.conns {
		conn.Release()
	}
	f.conns = nil
}
