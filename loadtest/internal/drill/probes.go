package drill

import (
	"slices"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/standin"
	"headroom/loadtest/internal/stats"
)

const (
	// retryWithin is how long a request gets to make its next attempt.
	retryWithin = 15 * time.Second
	// laterWithin is the same for a call that no request waits for, and also the wait for its first attempt.
	laterWithin = 3 * time.Second
	// briefHang is long enough to read the database twice.
	briefHang = 500 * time.Millisecond
)

// probeHangs makes each call hang, one request at a time. That shows its timeout, and what the request holds meanwhile.
func (t *trial) probeHangs() bool {
	targets, _ := t.look().Targets()
	if len(targets) > 0 {
		t.say("Making one call at a time to %s hang", t.Dependency)
	}
	overdue := 0
	for _, target := range targets {
		// The first few calls with no timeout say enough, and each takes timeout_within.
		within := t.TimeoutWithin + 2*evidence.TimeoutSlack
		if overdue >= 3 {
			within = briefHang
		}
		if !t.probe(record.Probe{Target: target, Fault: record.Hang}, within) {
			return false
		}
		if h, _ := t.look().HangOf(target); h.Lasted > t.TimeoutWithin {
			overdue++
		}
	}
	t.findStatements()
	return t.leaveAlone()
}

// probeErrors gives each call each error once, to see which are retried. One failure among successes opens no breaker.
func (t *trial) probeErrors() bool {
	targets, _ := t.look().Targets()
	from := t.clock()
	var crowded []string
	for _, fault := range record.Errors {
		for _, target := range targets {
			if !t.probe(record.Probe{Target: target, Fault: fault}, 0) {
				return false
			}
			e, route := t.look(), t.Uses[target.Request].Steps[target.Step].Route
			died := func() bool { return t.look().Died(record.Span{From: from, To: record.Never}) }
			if p, probed := e.ProbeOf(target, fault); probed && evidence.Lost(e.Exchanges[p.Exchange]) && !slices.Contains(crowded, route) && !died() {
				if crowded = append(crowded, route); !t.leaveAlone() || !t.failInCrowd(target) {
					return false
				}
			}
			if died() {
				return t.leaveAlone()
			}
		}
	}
	return t.leaveAlone()
}

func (t *trial) isAlone() bool { return t.latest().Kind == record.Alone && !t.latest().Recovered }

func (t *trial) beAlone() {
	if t.quieten(); !t.isAlone() {
		t.awaitLaterCalls()
		t.begin(record.Phase{Kind: record.Alone})
	}
}

// awaitLaterCalls lets a service that answers first make the calls that it owes, which would pass for retries.
func (t *trial) awaitLaterCalls() {
	var quiet time.Duration
	for _, use := range t.Uses {
		for _, step := range stats.Filter(use.Steps, func(s record.Step) bool { return s.Later }) {
			quiet = max(quiet, 2*(step.After+shortWait))
		}
	}
	t.pause(quiet)
	t.await(laterWithin, glanceEvery, func() bool { return quiet == 0 || len(t.standIn.Calls(t.clock()-quiet)) == 0 })
}

func (t *trial) leaveAlone() bool { return !t.isAlone() || t.recover() }

// probe tries again if the request did not make the call, as behind a cache or a breaker. It leaves the service well, if it can.
func (t *trial) probe(p record.Probe, hangFor time.Duration) bool {
	tries := 3
	if !t.Uses[p.Request].Always {
		tries = 12
	}
	for hit := false; !hit && tries > 0; tries-- {
		hit = t.sendProbe(p, hangFor)
		if !t.answersAlone(p.Target) && !t.recover() {
			return false
		}
	}
	return true
}

// sendProbe reports whether the request made the call.
func (t *trial) sendProbe(p record.Probe, hangFor time.Duration) bool {
	t.beAlone()
	use := t.Uses[p.Request]
	step, alone := use.Steps[p.Step], t.record.Requests[p.Request].Alone
	b := standin.Behaviour{Routes: []string{step.Route}, OnlyNew: use.Unique, Skip: use.Earlier(p.Step), Times: 1, Faults: []record.Fault{p.Fault}, RetryAfter: true}
	if p.Every {
		b.Times = 0
	}
	p.From = t.clock()
	t.standIn.Set(b)
	p.Exchange = t.sender.One(p.Request)
	disturbed := func() []record.Call {
		return stats.Filter(t.standIn.Calls(p.From), func(c record.Call) bool { return c.Fault != record.NoFault })
	}
	t.await(laterWithin+2*alone, glanceEvery, func() bool { return len(disturbed()) > 0 || !step.Later && t.sender.Exchange(p.Exchange).Done() })
	hit := len(disturbed()) > 0
	if hit && p.Fault == record.Hang {
		p.Samples = t.readWhileHung()
		t.await(disturbed()[0].Arrived+hangFor-t.clock(), glanceEvery, func() bool { return disturbed()[0].End != record.InFlight })
		if !p.Every {
			t.standIn.Set(standin.Behaviour{})
		}
	}
	t.answer(p.Exchange, retryWithin+alone)
	if hit && step.Later {
		t.await(retryWithin, lookEvery, func() bool {
			calls := t.standIn.Calls(p.From)
			return t.clock()-calls[len(calls)-1].Ended > laterWithin
		})
	}
	p.To = t.clock()
	t.standIn.Set(standin.Behaviour{})
	t.Probes = append(t.Probes, p)
	return hit
}

// readWhileHung reads twice, the first time soon enough for a short timeout.
func (t *trial) readWhileHung() (samples []record.Sample) {
	for _, after := range []time.Duration{60 * time.Millisecond, 120 * time.Millisecond} {
		if t.database == nil {
			break
		}
		t.pause(after)
		if sample, err := t.database.Read(t.ctx); err == nil {
			samples = append(samples, sample)
		}
	}
	return samples
}

// answersAlone sends the request undisturbed. The successes also keep a breaker closed.
func (t *trial) answersAlone(target record.Target) bool {
	e, use := t.look(), t.Uses[target.Request]
	usual := e.Usual(target.Request, t.clock())
	times := 2
	if usual.Typical > time.Second {
		times = 1
	}
	for range times {
		x := t.answer(t.sender.One(target.Request), 2*usual.LateAfter()+time.Second)
		called := func() bool {
			return slices.ContainsFunc(t.standIn.Calls(x.Sent), func(c record.Call) bool { return record.Matches([]string{use.Steps[target.Step].Route}, c.Route) })
		}
		if !e.Right(x) || use.Always && !t.await(laterWithin, glanceEvery, called) {
			return false
		}
	}
	t.awaitLaterCalls()
	return true
}

// findStatements looks for what a transaction runs after its call, if it had run only BEGIN before it.
// A statement shows for a millisecond or so, so it takes a few requests and reads without a pause.
func (t *trial) findStatements() {
	for _, open := range t.look().Transactions() {
		p := &t.Probes[slices.IndexFunc(t.Probes, func(p record.Probe) bool { return p.Exchange == open.Exchange })]
		for try := 0; try < 8 && open.Statement == "" && len(p.Statements) == 0; try++ {
			t.beAlone()
			index := t.sender.One(open.Request)
			for giveUp := t.clock() + time.Second; !t.sender.Exchange(index).Done() && t.clock() < giveUp && t.ctx.Err() == nil; {
				sample, _ := t.readDatabase()
				for _, one := range sample.Transactions {
					if one.Statement != "" && one.Began >= t.sender.Exchange(index).Sent-sample.Took && !slices.Contains(p.Statements, one.Statement) {
						p.Statements = append(p.Statements, one.Statement)
					}
				}
			}
			t.answer(index, retryWithin)
		}
	}
}
