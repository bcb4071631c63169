package dbrelay

import (
	"context"
	"errors"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/relay"
)

const (
	// A connection for which the server has no room waits this long, and is then refused as the server would refuse it.
	heldBackFor = 2 * time.Second
	// The answer that ends a log-in has the server's settings. Each one before it is shorter, or belongs to the handshake of TLS.
	greetingBytes = 200
	// mostLoginTrips is more than TLS and SCRAM take together.
	mostLoginTrips = 8
	// A driver sets a new connection up with a statement. A pool backs off if that fails, so it is spared.
	setUpTrips = 1
	// The first bytes of the records that TLS sends before it encrypts.
	tlsChangeCipher, tlsHandshake = 0x14, 0x16
)

var errReset = errors.New("the drill resets this connection")

// A tap is one connection. The relay's mu guards it.
type tap struct {
	relay *Relay
	record.Connection
	// index is its place in the log, and trip that of its open trip. Either is -1 if there is none.
	index, trip int
	// trips counts those since it was opened, or since it was ready. waiting is true from the start of each to its answer.
	trips   int
	waiting bool
	// answered is the size of the latest answer so far, and first its first byte.
	answered int
	first    byte
}

func (r *Relay) newTap() relay.Tap {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := &tap{relay: r, index: -1, trip: -1}
	t.Connection = record.Connection{Opened: r.clock(), Admitted: record.Never, Ready: record.Never, Closed: record.Never}
	if len(r.log.Connections) < maxLogged {
		t.index, r.log.Connections = len(r.log.Connections), append(r.log.Connections, t.Connection)
	}
	return t
}

// locked runs change, and brings the log up to date.
func (t *tap) locked(change func(r *Relay)) {
	t.relay.mu.Lock()
	defer t.relay.mu.Unlock()
	if change(t.relay); t.index >= 0 {
		t.relay.log.Connections[t.index] = t.Connection
	}
}

// await returns the first behaviour that does not hold the connection up.
func (t *tap) await(ctx context.Context, holds func(Behaviour) bool) (b Behaviour, _ error) {
	for {
		var replaced chan struct{}
		var held bool
		if t.locked(func(r *Relay) { b, replaced, held = r.behaviour, r.replaced, holds(r.behaviour) }); !held {
			return b, nil
		}
		select {
		case <-replaced:
		case <-ctx.Done():
			return b, ctx.Err()
		}
	}
}

// Admit never takes the server's last free connections.
func (t *tap) Admit(ctx context.Context) error {
	if b, err := t.await(ctx, func(b Behaviour) bool { return b.Hang }); err != nil || b.Down {
		return errReset
	}
	ctx, cancel := context.WithTimeout(ctx, heldBackFor)
	defer cancel()
	for admitted := false; ; {
		t.locked(func(r *Relay) {
			if admitted = r.hasRoom(); admitted {
				t.Admitted, r.admitted[t] = r.clock(), struct{}{}
			}
		})
		if admitted {
			return nil
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return errReset
		}
	}
}

// Forward holds or breaks only whole trips, so the rest of a long statement follows its first piece.
func (t *tap) Forward(ctx context.Context) error {
	var statement, broken bool
	t.locked(func(r *Relay) {
		if t.waiting {
			return
		}
		t.waiting, t.answered, t.trips = true, 0, t.trips+1
		statement = t.Ready != record.Never
		broken = statement && t.trips > setUpTrips && r.chance.Float64() < r.behaviour.Break
		if statement && (r.behaviour.Watch || broken) && t.index >= 0 && len(r.log.Trips) < maxLogged {
			t.trip, r.log.Trips = len(r.log.Trips), append(r.log.Trips, record.Trip{Connection: t.index, Sent: r.clock(), Ended: record.Never})
		}
		if broken {
			t.endTrip(record.Failed)
		}
	})
	if broken {
		return errReset
	}
	_, err := t.await(ctx, func(b Behaviour) bool { return b.Hang || b.Hold && statement })
	return err
}

func (t *tap) Return(answer []byte) {
	t.locked(func(r *Relay) {
		t.endTrip(record.Answered)
		if t.answered == 0 {
			t.first = answer[0]
		}
		t.answered += len(answer)
		greeted := t.answered >= greetingBytes && t.first != tlsHandshake && t.first != tlsChangeCipher
		if t.Ready == record.Never && (greeted || t.trips >= mostLoginTrips) {
			t.Ready, t.trips = r.clock(), 0
		}
	})
}

func (t *tap) Closed() {
	t.locked(func(r *Relay) {
		t.endTrip(record.HungUp)
		t.Connection.Closed = r.clock()
		delete(r.admitted, t)
	})
}

func (t *tap) endTrip(how record.End) {
	if t.trip >= 0 {
		trip := &t.relay.log.Trips[t.trip]
		trip.Ended, trip.End = t.relay.clock(), how
	}
	t.trip, t.waiting = -1, false
}
