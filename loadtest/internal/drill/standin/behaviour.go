package standin

import (
	"context"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/secret"
)

// Behaviour is how a stand-in treats the calls that arrive. The zero value answers them at once.
type Behaviour struct {
	// Routes chooses the calls. With none, all are chosen.
	Routes []string
	// OnlyNew leaves out a call that repeats one from before, as a reconciler's does.
	OnlyNew bool
	// Skip is how many of the chosen calls pass first. Times, if set, is how many are disturbed after those.
	Skip, Times int

	// Delay comes before the answer or the fault.
	Delay time.Duration
	// Faults are given in turn.
	Faults []record.Fault
	// RetryAfter adds that header to a 429 and a 503.
	RetryAfter bool
	// Body, if set, sends the answer slowly.
	Body *SlowBody
}

// treatment is what becomes of one call.
type treatment struct {
	delay      time.Duration
	fault      record.Fault
	retryAfter bool
	body       *SlowBody
	arrived    time.Time
	// spell is nil for a call that is left alone.
	spell *spell
}

// The calls that a behaviour holds at its end go one by one. Hundreds of answers in one instant are a fault of
// their own, which can freeze a service that came through the phase.
const (
	releaseEvery = 10 * time.Millisecond
	spreadOver   = 2 * time.Second
)

// forever is the length of a hang or a stall.
const forever = record.Never

// hold waits out a delay or a hang, or until the call's turn after the behaviour has been replaced.
func (t treatment) hold(ctx context.Context) { t.holdFor(ctx, t.delay) }

func (t treatment) holdFor(ctx context.Context, length time.Duration) {
	if t.spell == nil {
		return
	}
	if length != forever {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, length)
		defer cancel()
	}
	select {
	case <-ctx.Done():
		return
	case <-t.spell.over:
	}
	turn := time.Duration(t.spell.released.Add(1) - 1)
	select {
	case <-ctx.Done():
	case <-time.After(turn * releaseEvery % spreadOver):
	}
}

// spell is a behaviour while it lasts.
type spell struct {
	Behaviour
	// oldKeys is the highest key from before it, and chosen how many calls it has chosen.
	oldKeys, chosen int
	// over is closed when the behaviour is replaced.
	over     chan struct{}
	released atomic.Int64
}

func (s *spell) treat(c record.Call) treatment {
	if !record.Matches(s.Routes, c.Route) || s.OnlyNew && c.Key <= s.oldKeys {
		return treatment{}
	}
	n := s.chosen - s.Skip
	s.chosen++
	if n < 0 || s.Times > 0 && n >= s.Times {
		return treatment{}
	}
	t := treatment{delay: s.Delay, retryAfter: s.RetryAfter, body: s.Body, arrived: time.Now(), spell: s}
	if len(s.Faults) > 0 {
		t.fault = s.Faults[n%len(s.Faults)]
	}
	if t.fault == record.Hang {
		t.delay = forever
	}
	return t
}

var (
	word    = regexp.MustCompile(`^[A-Za-z_.:$-]{0,32}$`)
	version = regexp.MustCompile(`^(?:v\d{1,2}(?:(?:alpha|beta)\d?)?|oauth2|(?i:r|d?stu)\d)$`)
)

// maxSegments keeps a route short enough to print.
const maxSegments = 12

// routeOf puts * for each segment that may be an id, so that the calls of one line of code have one route.
func routeOf(method string, u *url.URL) string {
	segments := strings.SplitN(u.EscapedPath(), "/", maxSegments)
	for i, segment := range segments {
		if !word.MatchString(segment) && !version.MatchString(segment) || secret.Tokens(segment) != nil {
			segments[i] = "*"
		}
	}
	return method + " " + strings.Join(segments, "/")
}
