package drill

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"headroom/loadtest/internal/load"
)

const (
	// dependencyWithin is the time for one dependency with the default timeout_within. Whatever the phases
	// leave of it goes to recovery, since a breaker may stay open for a minute.
	dependencyWithin = 110 * time.Second
	baselineLength   = 3 * time.Second
	// slowLength is how long the calls in flight stay at their height in the slow phase.
	slowLength = 4 * time.Second
	// hungMargin lets the calls of the hang's first second reach timeout_within.
	hungMargin = 1500 * time.Millisecond
	// A failure lasts failingAtLeast, and up to failingAtMost while retries go on: a breaker or a budget
	// that counts over ten seconds needs that long.
	failingAtLeast = 4 * time.Second
	failingAtMost  = 12 * time.Second
	lookEvery      = 250 * time.Millisecond
)

// trial takes one dependency through the phases, under one unbroken load.
type trial struct {
	*runner
	standIn *standIn
	traffic *traffic
	record  *record
}

func (r *runner) disturb(ctx context.Context, dependency int, uses []usage, started time.Time) (*record, error) {
	sending, err := r.send(ctx, r.streams)
	if err != nil {
		return nil, err
	}
	defer func() { _ = sending.stop() }() // pause reports a load that failed
	t := &trial{r, r.standIns[dependency], sending, &record{drill: r.Drill, dependency: dependency, streams: r.streams, uses: uses}}
	return t.run(started)
}

func (t *trial) run(started time.Time) (*record, error) {
	if err := t.takeBaseline(); err != nil {
		if t.record.dependency == 0 {
			return nil, err
		}
		t.record.cutShort = fmt.Sprintf("The service had not recovered from the drill of %s: %v.", t.Dependencies[t.record.dependency-1].Name, err)
		return t.look(), nil
	}
	end := started.Add(dependencyWithin + max(0, t.TimeoutWithin-10*time.Second))
	for _, phase := range []struct {
		name string
		run  func() error
		// reserve is the time to keep for the phases that follow.
		reserve time.Duration
	}{
		{"slow", t.slowDown, t.TimeoutWithin + hungMargin + failingAtMost},
		{"hung", t.hang, failingAtMost},
		{"failing", t.fail, 0},
	} {
		t.say("Making %s %s", t.record.name(), phase.name)
		if err := phase.run(); err != nil {
			return nil, err
		}
		recovered, err := t.awaitRecovery(phase.name, end.Add(-phase.reserve))
		if err != nil {
			return nil, err
		} else if !recovered {
			break
		}
	}
	return t.look(), nil
}

// look brings the record up to date.
func (t *trial) look() *record {
	r := t.record
	r.whole = span{t.traffic.started, time.Now()}
	r.exchanges, r.stalls, r.calls = t.traffic.exchanges(), t.traffic.stalls(), arrivedIn(t.standIn.calls(), r.whole)
	if t.database != nil {
		r.samples, r.samplesErr = sampledIn(t.database.samples(), r.whole), t.database.err()
	}
	return r
}

// takeBaseline tries more than once, so that one bad moment of the machine is no set-up error.
func (t *trial) takeBaseline() (err error) {
	t.say("Taking a baseline for %s", t.record.name())
	for triesLeft := 2; triesLeft >= 0; triesLeft-- {
		if err := pause(t.traffic, baselineLength); err != nil {
			return err
		}
		t.record.baseline = lastOf(baselineLength)
		if _, err = t.failingStream(t.look().exchanges, t.record.baseline); err == nil && (triesLeft == 0 || !t.record.spoilt(t.record.baseline)) {
			t.record.learnNormal()
			return nil
		}
	}
	return err
}

// slowDown delays the calls enough to pass limit_within. At the first hang-up it goes under the caller's
// timeout, so that the calls stay in flight and no breaker opens.
func (t *trial) slowDown() error {
	r, from := t.record, time.Now()
	enough := seconds(1.6 * float64(t.LimitWithin) / max(r.callerRate(), 1))
	r.delay = min(max(enough, 500*time.Millisecond), 4*time.Second)
	t.standIn.set(slow(r.delay))
	var timedOut []call
	_, err := pauseUntil(t.traffic, from.Add(r.delay+slowLength), 20*time.Millisecond, func() bool {
		timedOut = filter(t.standIn.calls(), func(c call) bool { return c.arrived.After(from) && c.timedOut() })
		return len(timedOut) > 0
	})
	if err == nil && len(timedOut) > 0 {
		r.delay = timedOut[0].length() * 3 / 4
		t.standIn.set(slow(r.delay))
		err = pause(t.traffic, slowLength)
	}
	r.slow = span{from, time.Now()}
	return err
}

// hang ends early once callers have hung up, and neither a queue nor retries can show anything more.
func (t *trial) hang() error {
	from := time.Now()
	t.standIn.set(hung())
	// The wait counts from the first call, which a cache may put off.
	called, err := pauseUntil(t.traffic, from.Add(t.TimeoutWithin), 50*time.Millisecond, func() bool { return t.standIn.inFlight() > 0 })
	if called {
		_, err = pauseUntil(t.traffic, time.Now().Add(t.TimeoutWithin+hungMargin), lookEvery, func() bool {
			r := t.look()
			r.hung = span{from, r.whole.to}
			timeout := r.timeout()
			if timeout == 0 || r.hung.length() < max(6*time.Second, 3*timeout) {
				return false
			}
			return !slices.ContainsFunc(r.exchanges, func(e exchange) bool { return e.ended.IsZero() && time.Since(e.sent) > timeout+time.Second }) &&
				!slices.ContainsFunc(r.calls, func(c call) bool { return c.ended.IsZero() && time.Since(c.arrived) > timeout+time.Second })
		})
	}
	t.record.hung = span{from, time.Now()}
	return err
}

// fail tries two statuses, since some clients retry only the one and some only the other.
func (t *trial) fail() error {
	r := t.record
	for _, status := range []int{http.StatusInternalServerError, http.StatusServiceUnavailable} {
		from := time.Now()
		t.standIn.set(failing(status))
		if err := pause(t.traffic, failingAtLeast); err != nil {
			return err
		}
		height := r.measureHeight()
		calm, err := pauseUntil(t.traffic, from.Add(failingAtMost), lookEvery, func() bool {
			return !t.look().spoilt(lastOf(attemptsWindow)) && !r.attemptsUpTo(r.whole.to, height).amplified()
		})
		r.failures = append(r.failures, failure{span{from, r.whole.to}, status})
		if err != nil || !calm {
			return err
		}
	}
	return nil
}

// awaitRecovery waits until the service answers and calls as it did in the baseline.
func (t *trial) awaitRecovery(after string, deadline time.Time) (recovered bool, err error) {
	t.standIn.set(normal())
	r, from := t.record, time.Now()
	if err := pause(t.traffic, recoveryWindow); err != nil {
		return false, err
	}
	if !t.look().isNormal() {
		t.say("Waiting for the service to recover")
	}
	down := false
	_, err = pauseUntil(t.traffic, from.Add(max(deadline.Sub(from), 5*time.Second)), lookEvery, func() bool {
		recovered = t.look().isNormal()
		down = share(sentIn(r.exchanges, lastOf(5*time.Second)), func(e exchange) bool { return e.failure == load.Refused }) > 0.9
		return recovered || down
	})
	switch {
	case err != nil || recovered:
	case down:
		r.cutShort = fmt.Sprintf("The service went down after %s was %s, and refuses connections. Read its log.", r.name(), after)
	case len(r.failures) > 0:
		t.say("The service is not back to its baseline yet. A breaker may still be open")
	default:
		r.cutShort = fmt.Sprintf("The service was not back to its baseline %s after %s stopped being %s. If a breaker stays open that long, shorten its wait for the drill.",
			spoken(time.Since(from)), r.name(), after)
	}
	return recovered, err
}
