package relay

import (
	"context"
	"net"
	"sync/atomic"
	"time"
)

// Delaying is a Relay that can make each round trip longer.
type Delaying struct {
	*Relay
	delay atomic.Int64
}

// Listen carries each connection to address on to another, until Close is called.
func Listen(address, to string) (*Delaying, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	d := &Delaying{}
	dial := func(ctx context.Context) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "tcp", to) }
	d.Relay = Serve([]net.Listener{listener}, dial, func() Tap { return delayed{&d.delay} })
	return d, nil
}

// Delay holds back for that long whatever a client sends. Zero ends it.
func (d *Delaying) Delay(by time.Duration) { d.delay.Store(int64(by)) }

type delayed struct{ by *atomic.Int64 }

func (d delayed) Forward(context.Context) error {
	time.Sleep(time.Duration(d.by.Load()))
	return nil
}

func (delayed) Admit(context.Context) error { return nil }
func (delayed) Return([]byte)               {}
func (delayed) Closed()                     {}
