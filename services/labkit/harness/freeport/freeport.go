// Package freeport picks loopback ports for child processes to listen on.
//
// Listening on port 0 would give a port from the ephemeral range, which any
// outgoing connection may take before the child binds it, or while it restarts.
// These come from below that range (32768 and up on Linux, 49152 on macOS).
package freeport

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

const (
	lowest   = 20000
	highest  = 29999
	attempts = 1000
)

// A Reservation keeps other users of this package, in any process, away from a
// set of TCP ports. It does so by holding the UDP ports of the same numbers.
type Reservation struct {
	Ports   []int
	markers []net.PacketConn
}

// Reserve picks n ports that nothing listens on.
func Reserve(n int) (*Reservation, error) {
	r := &Reservation{}
	var lastErr error
	for range attempts {
		if len(r.Ports) == n {
			return r, nil
		}
		if err := r.add(lowest + rand.IntN(highest-lowest+1)); err != nil {
			lastErr = err
		}
	}
	r.Release()
	return nil, fmt.Errorf("find %d free ports from %d to %d: %w", n, lowest, highest, lastErr)
}

func (r *Reservation) add(port int) error {
	// The marker comes first, because Check briefly occupies the port.
	marker, err := net.ListenPacket("udp", Addr(port))
	if err != nil {
		return err
	}
	if err := Check(port); err != nil {
		_ = marker.Close()
		return err
	}
	r.Ports, r.markers = append(r.Ports, port), append(r.markers, marker)
	return nil
}

// Release lets others pick the ports again.
func (r *Reservation) Release() {
	for _, marker := range r.markers {
		_ = marker.Close()
	}
	r.markers = nil
}

// Check returns the reason why a server could not listen on port now, or nil.
func Check(port int) error {
	listener, err := net.Listen("tcp", Addr(port))
	if err != nil {
		return err
	}
	return listener.Close()
}

// Addr returns the loopback address with the given port.
func Addr(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }
