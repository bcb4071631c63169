package send

import (
	"slices"
	"time"

	"headroom/loadtest/internal/drill/record"
)

const (
	// maxUnanswered caps the requests in flight. Those that are due beyond it are left out.
	maxUnanswered = 8000
	// beat is the longest that the schedule sleeps, so that it notices a stall even when nothing is due.
	beat = 20 * time.Millisecond
	// jitter is the longest that an ordinary scheduler or garbage collector keeps it waiting.
	jitter = 50 * time.Millisecond
	// latest is the most that it catches up on. More would be a burst that nobody asked for.
	latest = 250 * time.Millisecond
)

// Steady sends each request at its rate from now on, whether or not earlier ones are answered. nil stops the load.
func (s *Sender) Steady(rates []float64) {
	select {
	case s.rates <- slices.Clone(rates):
	case <-s.open.Done():
	}
}

func (s *Sender) keepSchedule() {
	var rates []float64
	var due []record.Time
	timer := time.NewTimer(0)
	for wake := s.clock(); ; {
		select {
		case <-s.open.Done():
			return
		case rates = <-s.rates:
			// Each kind begins a little after the one before, so that they do not arrive in bunches.
			due = make([]record.Time, len(rates))
			for i := range due {
				due[i] = s.clock() + time.Duration(i)*7*time.Millisecond
			}
		case <-timer.C:
		}
		now := s.clock()
		if now-wake > jitter {
			s.behind(record.Span{From: wake, To: now})
		}
		wake = now + beat
		for request, rate := range rates {
			if rate > 0 {
				due[request] = s.sendDue(request, max(due[request], now-latest), now, time.Duration(float64(time.Second)/rate))
				wake = min(wake, due[request])
			}
		}
		timer.Reset(wake - s.clock())
	}
}

// sendDue returns when the request is next due.
func (s *Sender) sendDue(request int, due, now record.Time, interval time.Duration) record.Time {
	for ; due <= now; due += interval {
		if s.Unanswered() < maxUnanswered {
			s.One(request)
		} else {
			s.behind(record.Span{From: due, To: due + min(interval, latest)})
		}
	}
	return due
}

func (s *Sender) behind(during record.Span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n := len(s.stalls); n > 0 && during.From <= s.stalls[n-1].To {
		s.stalls[n-1].To = max(s.stalls[n-1].To, during.To)
	} else {
		s.stalls = append(s.stalls, during)
	}
}
