// Package fault makes slow things out of fast ones, for the labs. It is used in wiring alone, does
// nothing unless a fault.* setting asks, and can be left out of a copy.
package fault

import (
	"context"
	"errors"
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// DialFunc opens a connection.
type DialFunc = func(ctx context.Context, network, addr string) (net.Conn, error)

// Distant adds latency to each round trip of the connections that dial opens.
func Distant(dial DialFunc, latency func() time.Duration) DialFunc {
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := dial(ctx, network, addr)
		if err != nil {
			return nil, err
		}
		return distantConn{conn, latency}, nil
	}
}

type distantConn struct {
	net.Conn
	latency func() time.Duration
}

func (c distantConn) Write(p []byte) (int, error) {
	time.Sleep(c.latency())
	return c.Conn.Write(p)
}

// BlockThread waits in the kernel, as a C library does for a device. Go's scheduler cannot park such
// a wait, so it takes an OS thread for as long as it lasts.
func BlockThread(d time.Duration) error {
	for until := time.Now().Add(d); ; {
		timeout := unix.NsecToTimeval(max(time.Until(until), 0).Nanoseconds())
		if _, err := unix.Select(0, nil, nil, nil, &timeout); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
