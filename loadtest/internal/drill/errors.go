package drill

import (
	"slices"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/standin"
)

const (
	failingAtLeast = 3 * time.Second
	// failingAtMost bounds the wait for enough errors to show a slow leak.
	failingAtMost = 45 * time.Second
	// Retries count as unbounded after stormAtLeast and stormCalls failed calls, which is what the usual breakers
	// and budgets need to act, or after stormAtMost.
	stormAtLeast = 30 * time.Second
	stormAtMost  = time.Minute
	stormCalls   = 200
)

// An outage fails every call. A brownout fails two in five, which the usual breakers let pass.
var (
	outage   = []record.Fault{record.Status500, record.Status503, record.Status500, record.Status429, record.Status500, record.Status503, record.Status500, record.Status503, record.Status500, record.Drop}
	brownout = spreadOut(outage)
)

func spreadOut(faults []record.Fault) (all []record.Fault) {
	for pair := range slices.Chunk(faults, 2) {
		all = append(all, pair[0], record.NoFault, pair[1], record.NoFault, record.NoFault)
	}
	return all
}

// giveErrors stops at a crash, since each further error would only bring another.
func (t *trial) giveErrors() bool {
	if t.SkipErrors {
		return true
	}
	from := t.clock()
	if well := t.leave(); !well || t.look().Died(record.Span{From: from, To: record.Never}) {
		return well
	}
	t.say("Making %s fail", t.Dependency)
	for _, step := range []func() bool{t.probeErrors, t.fail, t.provokeRetries, t.measureAgain, t.measurePoolAgain} {
		if !step() {
			return false
		} else if t.look().Died(record.Span{From: from, To: record.Never}) {
			break
		}
	}
	return true
}

// failInCrowd gives each error once, with other calls in flight. A worker that dies under a master or behind
// a proxy shows only in the other requests that it takes with it.
func (t *trial) failInCrowd(target record.Target) bool {
	const crowd = 10
	e := t.look()
	step := e.StepOf(target)
	delay := min(e.Patience(step.Route)/2, 500*time.Millisecond)
	b := standin.Behaviour{Routes: []string{step.Route}, Delay: delay, Faults: append(slices.Clone(record.Errors), make([]record.Fault, 1000)...)}
	t.begin(record.Phase{Kind: record.Crowded, Delay: delay})
	t.standIn.Set(b)
	for range crowd {
		t.sender.One(target.Request)
		t.pause(delay / 2 / crowd)
	}
	t.pause(step.After + delay)
	return t.recover()
}

// fail gives enough errors to show a slow leak, if the rate allows. It spares a service whose breaker has been seen a second wait for that.
func (t *trial) fail() bool {
	e := t.look()
	if hasBreaker := slices.ContainsFunc(t.Phases, func(p record.Phase) bool { return e.Withheld(p) > 5*time.Second }); hasBreaker {
		return e.Errors() >= evidence.ErrorsForLeak || t.failWith(brownout)
	}
	if !t.failWith(outage) {
		return false
	}
	e = t.look()
	if failed := e.PhasesOf(record.Failing)[0]; e.Errors() >= evidence.ErrorsForLeak || e.Died(failed.Whole()) || !heldBack(e, failed) {
		return true
	}
	return t.failWith(brownout)
}

func heldBack(e *evidence.Evidence, p record.Phase) bool {
	last := p.Last(evidence.WellFor)
	sent := len(e.Sent(last, e.Callers()...))
	return sent >= 5 && len(e.Arrived(last)) <= max(2, sent/20)
}

func (t *trial) failWith(faults []record.Fault) bool {
	e := t.look()
	before := e.Errors()
	// The delay keeps a few calls in flight, which a crash then takes with it.
	delay := min(e.Patience(), 400*time.Millisecond) / 4
	return t.disturb(record.Phase{Kind: record.Failing, Delay: delay}, standin.Behaviour{Faults: faults, Delay: delay}, func(e *evidence.Evidence, p record.Phase) bool {
		if p.Length() < failingAtLeast+t.slowest() {
			return false
		}
		inReach := float64(e.Errors()-before)/p.Length().Seconds()*failingAtMost.Seconds() >= float64(evidence.ErrorsForLeak-before)
		return e.Errors() >= evidence.ErrorsForLeak || heldBack(e, p) || !inReach || p.Length() >= failingAtMost
	})
}

// provokeRetries keeps up each fault that a request was seen to retry, to see whether anything stops the retries.
func (t *trial) provokeRetries() bool {
	targets, _ := t.look().Targets()
	var storms []evidence.Storm
	for _, fault := range append(slices.Clone(record.Errors), record.Hang) {
		for _, target := range targets {
			e := t.look()
			p, probed := e.ProbeOf(target, fault)
			if !probed || !e.Retried(p) || t.Uses[target.Request].Earlier(target.Step) > 0 ||
				slices.ContainsFunc(storms, func(s evidence.Storm) bool { return e.Covers(s, target, fault) }) {
				continue
			}
			t.say("Seeing whether anything stops the retries after %s", fault)
			storm, well := t.storm(target, fault)
			if storms = append(storms, storm); !well || storm.Amplified() {
				return well
			}
		}
	}
	return true
}

// storm counts the attempts of one request alone, and then sends that request at a rate that does not fill
// the service's limit. Requests that a limit turned away would water the count down.
func (t *trial) storm(target record.Target, fault record.Fault) (s evidence.Storm, well bool) {
	t.sendProbe(record.Probe{Target: target, Fault: fault, Every: true}, t.TimeoutWithin)
	e := t.look()
	t.latest().Recovered = true // its load goes straight on with the same fault
	probe := len(t.Probes) - 1
	rates := slices.Clone(t.Rates)
	for _, other := range e.Callers() {
		rates[other] = 0
	}
	rates[target.Request] = t.Rates[target.Request]
	for i := range t.Rounds {
		if r := e.Round(i); r.Capped && slices.Contains(r.Callers, target.Request) {
			rates[target.Request] = min(rates[target.Request], max(lowestRate, 0.7*float64(r.Busy())/e.AttemptsIn(t.Probes[probe]).Took.Seconds()))
		}
	}
	t.sender.Steady(rates)
	b := standin.Behaviour{Routes: []string{e.StepOf(target).Route}, Faults: []record.Fault{fault}, RetryAfter: true}
	well = t.disturb(record.Phase{Kind: record.Retrying, Probe: probe}, b, func(e *evidence.Evidence, p record.Phase) bool {
		s = e.StormIn(p)
		earlier := p
		earlier.To = s.Window.From
		// One window with few retries may be chance, or a breaker that has only just opened.
		before := e.StormIn(earlier)
		stopped := s.HeldBack() || !s.Amplified() && before.Settled && !before.Amplified()
		over := s.Settled && !e.Spoilt(s.Window) && (stopped || s.Amplified() && p.Length() >= stormAtLeast && s.Failed >= stormCalls)
		return over || p.Length() >= stormAtMost+s.Alone.Took
	})
	return s, well
}

// measureAgain fills the limit once more, to see whether the errors have cost it slots. A leak gives the same
// lower level twice, and a limit that adapts does not.
func (t *trial) measureAgain() bool {
	if e := t.look(); e.Errors() == 0 || !e.Round(0).Pushed() {
		return true
	}
	t.say("Seeing whether as many calls to %s still fit", t.Dependency)
	if !t.refill() {
		return false
	}
	if !t.look().Round(0).Shrunk() {
		return true
	}
	t.pause(2 * plateauLength)
	return t.refill()
}

func (t *trial) refill() bool { return t.refillAs(record.SlowAgain) }

// refillAs lasts until as many calls are in flight as before, or else for as long as that took, and more.
func (t *trial) refillAs(kind record.Kind) bool {
	delay, hold := t.slowing(0)
	return t.disturb(record.Phase{Kind: kind, Delay: delay}, standin.Behaviour{Routes: t.Rounds[0], Delay: delay}, func(e *evidence.Evidence, p record.Phase) bool {
		r := e.Round(0)
		return r.Refilled(r.HeightIn(p)) || p.Length() >= hold+plateauLength
	})
}
