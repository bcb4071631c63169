package gate

import (
	"container/list"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/metric"
)

// Meter keeps the counts of one resource.
type Meter struct {
	registry *Registry
	resource string
	kind     Kind
	label    []metric.RecordOption
	limit    atomic.Int64

	mu             sync.Mutex
	inUse, waiting level
	holders        list.List // of *Slot, oldest first
	rejections     map[Reason]int64
	nested         map[string]time.Duration
}

// Stats is the state of a resource at one instant.
type Stats struct {
	Limit, InUse, Waiting int
	// The peaks cover the last second, so that a scrape does not miss a burst.
	PeakInUse, PeakWaiting int
	OldestHolder           time.Duration
	Rejections             map[Reason]int64
	// Nested is the time that holders spent waiting at or holding each other resource.
	Nested map[string]time.Duration
}

// SetLimit reports the number of slots. 0 is unlimited.
func (m *Meter) SetLimit(limit int) { m.limit.Store(int64(limit)) }

// Refuse counts and returns a rejection that involved no wait.
func (m *Meter) Refuse(reason Reason) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.rejections[reason]++
	return &Rejection{Resource: m.resource, Reason: reason}
}

// Stats returns the current counts.
func (m *Meter) Stats() Stats {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	stats := Stats{
		Limit: int(m.limit.Load()), InUse: m.inUse.value, Waiting: m.waiting.value,
		PeakInUse: m.inUse.peak(now), PeakWaiting: m.waiting.peak(now),
		Rejections: maps.Clone(m.rejections), Nested: maps.Clone(m.nested),
	}
	if oldest := m.holders.Front(); oldest != nil {
		stats.OldestHolder = now.Sub(oldest.Value.(*Slot).admitted)
	}
	return stats
}

func (m *Meter) join(now time.Time, limit int) (ahead int, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	ahead = m.waiting.value
	if limit > 0 && ahead >= limit {
		return ahead, false
	}
	m.waiting.add(now, 1)
	return ahead, true
}

func (m *Meter) leave(now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.waiting.add(now, -1)
}

func (m *Meter) admit(s *Slot) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s.queued {
		m.waiting.add(s.admitted, -1)
	}
	m.inUse.add(s.admitted, 1)
	s.holder = m.holders.PushBack(s)
}

func (m *Meter) release(s *Slot, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.inUse.add(now, -1)
	m.holders.Remove(s.holder)
}

func (m *Meter) addNested(inner string, d time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.nested[inner] += d
}
