// Package dbrelay stands between the service and its database, disturbs the connections, and logs them.
package dbrelay

import (
	"context"
	"math/rand/v2"
	"net"
	"slices"
	"sync"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/relay"
)

// Behaviour is how the relay treats what the service sends. The zero value passes it all on.
type Behaviour struct {
	// Watch logs the round trips.
	Watch bool
	// Hold keeps every statement back, but lets a new connection log in, so that a pool can grow.
	Hold bool
	// Hang keeps everything back, as a frozen server does.
	Hang bool
	// Down resets every connection, and each new one.
	Down bool
	// Break is the share of statements whose connection is reset in place of an answer.
	Break float64
}

// Room says how many more connections the server could spare at a time. known is false if it needs no protection.
type Room func() (spare int, at record.Time, known bool)

// maxLogged is more connections or trips than a drill causes. It bounds the memory of a relay that stands by for days.
const maxLogged = 1_000_000

// A Relay is safe for concurrent use.
type Relay struct {
	*relay.Relay
	clock record.Clock
	room  Room

	mu        sync.Mutex
	behaviour Behaviour
	// replaced is closed when the behaviour is.
	replaced chan struct{}
	log      record.Wire
	admitted map[*tap]struct{}
	chance   *rand.Rand
}

// Serve relays until Close is called.
func Serve(listeners []net.Listener, dial func(context.Context) (net.Conn, error), clock record.Clock, room Room) *Relay {
	r := &Relay{clock: clock, room: room, replaced: make(chan struct{}), admitted: map[*tap]struct{}{}, chance: rand.New(rand.NewPCG(1, 1))}
	r.Relay = relay.Serve(listeners, dial, r.newTap)
	return r
}

// Set replaces the behaviour, and lets go together all that the last one holds.
func (r *Relay) Set(b Behaviour) {
	r.mu.Lock()
	close(r.replaced)
	r.behaviour, r.replaced = b, make(chan struct{})
	r.mu.Unlock()
	if b.Down {
		r.Cut()
	}
}

// Log returns all that has been seen so far.
func (r *Relay) Log() record.Wire {
	r.mu.Lock()
	defer r.mu.Unlock()
	return record.Wire{Connections: slices.Clone(r.log.Connections), Trips: slices.Clone(r.log.Trips)}
}

// hasRoom counts our connections that the server's last count may have missed. The caller holds mu.
func (r *Relay) hasRoom() bool {
	spare, at, known := r.room()
	for t := range r.admitted {
		if t.Ready > at {
			spare--
		}
	}
	return !known || spare > 0
}
