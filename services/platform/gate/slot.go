package gate

import (
	"container/list"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

// Slot is one caller's passage through a gate: Arrive, perhaps Queue, then either Admit and Release,
// or one of Reject and Abandon.
type Slot struct {
	meter             *Meter
	outer             *Slot // held by the same caller on arrival
	arrived, admitted time.Time
	queued            bool
	ahead             int // waiters found on joining the queue
	holder            *list.Element
	free              func()
	released          atomic.Bool
}

type slotKey struct{}

// Arrive starts the clock on a caller's wait.
func (m *Meter) Arrive(ctx context.Context) *Slot {
	outer, _ := ctx.Value(slotKey{}).(*Slot)
	return &Slot{meter: m, outer: outer, arrived: time.Now()}
}

// Queue counts the caller as waiting, or rejects it if limit others already are. 0 is unlimited.
func (s *Slot) Queue(limit int) error {
	s.ahead, s.queued = s.meter.join(s.arrived, limit)
	if !s.queued {
		return s.meter.Refuse(QueueFull)
	}
	return nil
}

// Admit ends the wait with a slot. Release will call free, if it is not nil.
func (s *Slot) Admit(ctx context.Context, free func()) context.Context {
	s.admitted, s.free = time.Now(), free
	s.meter.admit(s)
	s.recordWait(ctx, s.admitted, nil)
	return context.WithValue(ctx, slotKey{}, s)
}

// Reject ends the wait without a slot. The wait is recorded all the same: leaving out the waits
// that failed would make a full gate look quick.
func (s *Slot) Reject(ctx context.Context, reason Reason) error {
	now := time.Now()
	if s.queued {
		s.meter.leave(now)
	}
	err := s.meter.Refuse(reason)
	s.recordWait(ctx, now, err)
	s.chargeOuter(now)
	return err
}

// Abandon ends a wait that the caller's context ended with err.
func (s *Slot) Abandon(ctx context.Context, err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return s.Reject(ctx, Deadline)
	}
	_ = s.Reject(ctx, CallerLeft) // counted, but the caller learns that it left, not that we were full
	return err
}

// Release frees the slot. Later calls do nothing.
func (s *Slot) Release() {
	if s.released.Swap(true) {
		return
	}
	now := time.Now()
	// Counted out before it is freed, or the next holder could be counted in first and the peak
	// would pass the limit.
	s.meter.release(s, now)
	if s.free != nil {
		s.free()
	}
	s.meter.registry.hold.Record(context.Background(), now.Sub(s.admitted).Seconds(), s.meter.label...)
	s.chargeOuter(now)
}

// chargeOuter adds this passage to the time that each enclosing slot spent inside another gate.
func (s *Slot) chargeOuter(now time.Time) {
	for outer := s.outer; outer != nil; outer = outer.outer {
		if !outer.released.Load() {
			outer.meter.addNested(s.meter.resource, now.Sub(s.arrived))
		}
	}
}

func (s *Slot) recordWait(ctx context.Context, now time.Time, err error) {
	m := s.meter
	m.registry.wait.Record(ctx, now.Sub(s.arrived).Seconds(), m.label...)
	parent := trace.SpanFromContext(ctx)
	if !parent.IsRecording() || m.limit.Load() == 0 {
		return
	}
	_, span := parent.TracerProvider().Tracer(scope).Start(ctx, "wait "+m.resource, trace.WithTimestamp(s.arrived),
		trace.WithAttributes(
			attribute.String("gate.resource", m.resource),
			attribute.Int64("gate.limit", m.limit.Load()),
			attribute.Int("gate.waiters_ahead", s.ahead),
		))
	if err != nil {
		span.SetStatus(codes.Error, err.Error())
	}
	span.End(trace.WithTimestamp(now))
}
