package drill

import (
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/standin"
	"headroom/loadtest/internal/stats"
)

// trial takes one dependency through the phases. Each step reports whether the service is well enough to go on.
type trial struct {
	*runner
	*record.Trial
	standIn *standin.StandIn // nil in the database's trial
}

// run leaves the errors for last, since a service that has a fault there may not survive them.
func (t *trial) run() (well bool, err error) {
	defer t.look()
	defer t.sender.Steady(nil)
	if t.Relayed {
		return t.runOnDatabase()
	}
	t.say("Warming up the service, for %s", t.Dependency)
	timers := slices.ContainsFunc(t.background, func(route string) bool { return strings.HasPrefix(route, t.Dependency+" ") })
	t.Rounds, t.Rates = roundsOf(t.Uses, timers), t.chooseRates(time.Second)
	if t.frozen != nil {
		return false, t.frozen
	}
	t.From = t.clock()
	if err := t.takeBaseline(); err != nil || t.ctx.Err() != nil {
		return false, err
	}
	return inTurn(t.probeHangs, t.fitRatesToTimeout, t.press, t.sendSlowly, t.giveErrors), nil
}

// inTurn stops at the first step after which the service is not well.
func inTurn(steps ...func() bool) (well bool) {
	return !slices.ContainsFunc(steps, func(step func() bool) bool { return !step() })
}

// look brings the record up to date.
func (t *trial) look() *evidence.Evidence {
	t.record.Exchanges, t.record.Stalls = t.sender.Log()
	if t.Relayed {
		t.Calls = t.calls(t.From)
	} else {
		t.Calls = t.standIn.Calls(t.From)
	}
	if t.relay != nil {
		t.record.Wire = t.relay.Log()
	}
	if t.To = t.clock(); t.database != nil {
		t.record.Database = t.database.Log()
		t.record.Database.Replicas, t.record.Database.GivenMax = t.Replicas, t.MaxConnections
	}
	if n := len(t.Phases); n > 0 && !t.Phases[n-1].Recovered {
		if p := &t.Phases[n-1]; p.Recovery.From == 0 {
			p.To = t.To
		} else {
			p.Recovery.To = t.To
		}
	}
	return evidence.Of(t.record, t.Trial)
}

func (t *trial) begin(p record.Phase) {
	p.From, p.To = t.clock(), t.clock()
	t.Phases = append(t.Phases, p)
}

func (t *trial) latest() *record.Phase { return &t.Phases[len(t.Phases)-1] }

// disturb runs one phase until done says that it has shown all that it can, and waits for the service to recover.
func (t *trial) disturb(p record.Phase, b standin.Behaviour, done func(*evidence.Evidence, record.Phase) bool) bool {
	t.begin(p)
	t.standIn.Set(b)
	t.await(file.MaxDuration, lookEvery, func() bool {
		e, p := t.look(), *t.latest()
		_, rejected := e.RejectionIn(p)
		return rejected || e.Died(p.Span) || done(e, p)
	})
	return t.recover()
}

// fitRatesToTimeout raises the drill's own rates if the service hangs up too soon for them to reach a limit.
func (t *trial) fitRatesToTimeout() bool {
	timeouts := t.look().Timeouts()
	hold := time.Second
	if len(timeouts) > 0 {
		hold = min(hold, slices.Min(timeouts)*9/10)
	}
	old, rates := t.Rates, t.chooseRates(hold)
	if e := t.look(); stats.Count(e.Callers(), func(i int) bool { return rates[i] > 1.2*old[i] }) > 0 {
		if t.Rates = rates; t.takeBaseline() == nil {
			return true
		}
		t.Rates = old
		t.begin(record.Phase{Kind: record.Alone})
		return t.recover()
	}
	t.sender.Steady(t.Rates)
	t.pause(t.slowest())
	return true
}
