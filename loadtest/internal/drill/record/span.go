package record

import "time"

// Time counts from the start of the drill.
type Time = time.Duration

// Never is the end of something that has not ended.
const Never Time = 1 << 62

// A Clock tells the Time.
type Clock func() Time

// StartClock starts at zero.
func StartClock() Clock {
	began := time.Now()
	return func() Time { return time.Since(began) }
}

// Span is a stretch of time. The zero Span is one that did not happen.
type Span struct{ From, To Time }

// Has leaves out the span's end.
func (s Span) Has(t Time) bool { return s.From <= t && t < s.To }

// Length is how long it lasts.
func (s Span) Length() time.Duration { return s.To - s.From }

// Last is the end of the span, of at most that length.
func (s Span) Last(length time.Duration) Span { return Span{max(s.From, s.To-length), s.To} }

// Overlap is how long both spans last.
func (s Span) Overlap(other Span) time.Duration {
	return max(0, min(s.To, other.To)-max(s.From, other.From))
}
