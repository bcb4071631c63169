package telemetry

import (
	"context"
	"hash/maphash"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	repeatInterval = 10 * time.Second
	// firstLines of one kind are written in an interval, and the rest are counted.
	firstLines = 10
	// Beyond these, kinds are counted together, so memory and output are bounded whatever is logged.
	mostMessages, mostCauses = 100, 10
)

// repeats sums up warnings and errors that come again and again. In an outage every request logs the
// same line, which costs CPU and disk when they are scarce, and buries the line that says why.
type repeats struct {
	off  atomic.Bool
	seed maphash.Seed

	mu      sync.Mutex
	tallies map[message]map[uint64]*tally // by cause. 0 is the message or the cause for which there was no room.
	ticking bool
}

type message struct {
	level slog.Level
	text  uint64
}

// A tally is one kind of line in the current interval.
type tally struct {
	allowed, seen int
	last          slog.Record // the latest that was not written
	to            slog.Handler
}

func newRepeats() *repeats {
	return &repeats{seed: maphash.MakeSeed(), tallies: map[message]map[uint64]*tally{}}
}

// absorb reports whether r has been counted, and so must not be written.
func (s *repeats) absorb(to slog.Handler, r slog.Record) bool {
	if r.Level < slog.LevelWarn || s.off.Load() {
		return false
	}
	m, cause := s.kindOf(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ticking {
		s.ticking = true
		time.AfterFunc(repeatInterval, s.tick)
	}
	t := s.tallyOf(m, cause)
	if t.seen++; t.seen <= t.allowed {
		return false
	}
	t.last, t.to = r.Clone(), to
	return true
}

// kindOf leaves out numbers, since ids, ports and durations differ between lines that say the same.
func (s *repeats) kindOf(r slog.Record) (m message, cause uint64) {
	var h maphash.Hash
	h.SetSeed(s.seed)
	add := func(text string) {
		for i := range len(text) {
			if text[i] < '0' || text[i] > '9' {
				_ = h.WriteByte(text[i]) // never fails
			}
		}
	}
	add(r.Message)
	m = message{r.Level, h.Sum64()}
	r.Attrs(func(a slog.Attr) bool {
		if kind := a.Value.Kind(); a.Key != traceKey && a.Key != spanKey && (kind == slog.KindString || kind == slog.KindAny) {
			text, _, _ := strings.Cut(a.Value.String(), "\ngoroutine ") // a panic's stack has addresses
			add(text)
		}
		return true
	})
	return m, h.Sum64()
}

func (s *repeats) tallyOf(m message, cause uint64) *tally {
	if s.tallies[m] == nil && len(s.tallies) >= mostMessages {
		m.text = 0
	}
	if s.tallies[m] == nil {
		s.tallies[m] = map[uint64]*tally{}
	}
	causes := s.tallies[m]
	if causes[cause] == nil && len(causes) >= mostCauses {
		cause = 0
	}
	if causes[cause] == nil {
		causes[cause] = &tally{allowed: firstLines}
	}
	return causes[cause]
}

func (s *repeats) tick() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sumUp()
	if s.ticking = len(s.tallies) > 0; s.ticking {
		time.AfterFunc(repeatInterval, s.tick)
	}
}

func (s *repeats) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sumUp()
	clear(s.tallies) // so that a last line before the exit is written
}

// sumUp writes the latest line of each kind that was counted, with the number that it stands for.
// A kind that still floods is only counted in the next interval, and any other starts afresh.
func (s *repeats) sumUp() {
	for m, causes := range s.tallies {
		for cause, t := range causes {
			if counted := t.seen - t.allowed; counted > 0 {
				t.last.AddAttrs(slog.Int("repeats", counted))
				_ = t.to.Handle(context.Background(), t.last) // slog drops this error too
			}
			if t.seen > firstLines {
				*t = tally{}
			} else {
				delete(causes, cause)
			}
		}
		if len(causes) == 0 {
			delete(s.tallies, m)
		}
	}
}
