package httpserver

import (
	"errors"
	"net"
	"os"
	"sync/atomic"
	"time"
)

// DropStalled returns a port that drops a client who takes none of its answer for as long as patience
// says. http.Server's WriteTimeout cannot do that: it bounds the whole answer, so it is either too
// short for a stream or too long for a client that has stopped reading.
//
// It works on TCP, beneath TLS. Any other listener is returned as it is.
func DropStalled(port net.Listener, patience func() time.Duration) net.Listener {
	if tcp, ok := port.(*net.TCPListener); ok {
		return stallListener{tcp, patience}
	}
	return port
}

// Conn is what the port from Listen accepts. A wrapper should keep all its methods: net/http needs
// CloseWrite to deliver an early answer.
type Conn interface {
	net.Conn
	CloseWrite() error
	SetLinger(seconds int) error
}

type stallListener struct {
	*net.TCPListener
	patience func() time.Duration
}

func (l stallListener) Accept() (net.Conn, error) {
	tcp, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	return newStallConn(tcp, l.patience), nil
}

// A stallConn uses the socket's write deadline as an alarm, which wakes a blocked Write to look at its
// progress. The alarm is set again only after it has rung, so a usual write touches no timer or clock.
// It hides TCPConn's ReadFrom, which would take the alarm for a failure.
type stallConn struct {
	Conn
	patience func() time.Duration
	deadline atomic.Pointer[time.Time] // the caller's, if it has set one
}

const stallAlarm = time.Second

func newStallConn(conn Conn, patience func() time.Duration) *stallConn {
	_ = conn.SetWriteDeadline(time.Now().Add(min(stallAlarm, patience()))) // a dead connection fails the write too
	return &stallConn{Conn: conn, patience: patience}
}

func (c *stallConn) Write(p []byte) (written int, _ error) {
	var progressed time.Time
	for {
		n, err := c.Conn.Write(p[written:])
		written += n
		if err == nil || !errors.Is(err, os.ErrDeadlineExceeded) {
			return written, err
		}
		now, patience := time.Now(), c.patience()
		if n > 0 || progressed.IsZero() {
			progressed = now
		} else if now.Sub(progressed) >= patience {
			reset(c.Conn)
			return written, err
		}
		alarm := now.Add(min(stallAlarm, patience))
		if deadline := c.deadline.Load(); deadline != nil && deadline.Before(alarm) {
			if alarm = *deadline; !alarm.After(now) {
				return written, err
			}
		}
		_ = c.Conn.SetWriteDeadline(alarm)
	}
}

func (c *stallConn) SetWriteDeadline(at time.Time) error {
	if at.IsZero() {
		c.deadline.Store(nil)
		return nil
	}
	c.deadline.Store(new(at))
	return c.Conn.SetWriteDeadline(time.Now()) // rings the alarm, so that Write sees the deadline
}

func (c *stallConn) SetDeadline(at time.Time) error {
	return errors.Join(c.SetReadDeadline(at), c.SetWriteDeadline(at))
}

// reset closes a connection and discards what is unsent, which the kernel would keep for minutes.
func reset(conn net.Conn) {
	if tcp, ok := conn.(Conn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}
