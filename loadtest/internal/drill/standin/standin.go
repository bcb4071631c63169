// Package standin takes the place of a dependency, disturbs the calls to it, and logs them.
package standin

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"hash/maphash"
	"slices"
	"sync"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/secret"
)

// The ceilings of one stand-in.
const (
	maxHeldCalls = 4000
	// MaxCallBody is in bytes.
	MaxCallBody = 1 << 20
	// maxHeldBytes bounds the bodies that wait to be passed to the upstream.
	maxHeldBytes = 256 << 20
	// maxLogged is more calls than a drill causes. It bounds the memory of one that stands by for days.
	maxLogged = 2_000_000
)

// A StandIn is an http.Handler. It is safe for concurrent use.
type StandIn struct {
	file.Dependency
	upstream *upstream
	clock    record.Clock
	secrets  *secret.Set
	seed     maphash.Seed
	// open ends with the drill, and releases every call.
	open context.Context

	mu        sync.Mutex
	spell     *spell
	log       []record.Call
	keys      map[uint64]int
	held      int
	heldBytes int
}

// New behaves normally until it is told otherwise. When ctx ends, it answers every held call with a 503.
func New(ctx context.Context, d file.Dependency, clock record.Clock, secrets *secret.Set, trust *tls.Config) (_ *StandIn, err error) {
	s := &StandIn{
		Dependency: d, clock: clock, secrets: secrets, seed: maphash.MakeSeed(), open: ctx,
		spell: &spell{over: make(chan struct{})}, keys: map[uint64]int{},
	}
	if d.Reply == nil {
		if s.upstream, err = newUpstream(d.Upstream, trust); err != nil {
			return nil, fmt.Errorf("dependency %s: %w", d.Name, err)
		}
	}
	return s, nil
}

// Set replaces the behaviour, and lets the calls go that the last one holds.
func (s *StandIn) Set(b Behaviour) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.spell.over)
	s.spell = &spell{Behaviour: b, oldKeys: len(s.keys), over: make(chan struct{})}
}

// Calls returns those that have arrived since a time, in order.
func (s *StandIn) Calls(since record.Time) []record.Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	first, _ := slices.BinarySearchFunc(s.log, since, func(c record.Call, t record.Time) int { return cmp.Compare(c.Arrived, t) })
	return slices.Clone(s.log[first:])
}

// Trouble is what last went wrong between the stand-in and its upstream, if anything did.
func (s *StandIn) Trouble() string {
	if s.upstream == nil {
		return ""
	}
	return s.upstream.lastTrouble()
}

// arrive logs a call, and reports whether there is room for it. Only the first use of end counts.
func (s *StandIn) arrive(route string, hash uint64) (_ treatment, end func(record.End, int), room bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.log) == maxLogged {
		return treatment{}, func(record.End, int) {}, true
	}
	if s.keys[hash] == 0 {
		s.keys[hash] = len(s.keys) + 1
	}
	index, call := len(s.log), record.Call{Arrived: s.clock(), Ended: record.Never, Route: route, Key: s.keys[hash]}
	t := s.spell.treat(call)
	call.Fault = t.fault
	s.log = append(s.log, call)
	s.held++
	return t, func(how record.End, status int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if c := &s.log[index]; c.End == record.InFlight {
			c.Ended, c.End, c.Status = s.clock(), how, status
			s.held--
		}
	}, s.held <= maxHeldCalls
}

// keep counts bytes that are taken or given back, and reports whether the total is within its ceiling.
func (s *StandIn) keep(bytes int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heldBytes += bytes
	return s.heldBytes <= maxHeldBytes
}
