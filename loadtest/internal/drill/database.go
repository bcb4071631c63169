package drill

import (
	"errors"
	"fmt"
	"time"

	"headroom/loadtest/internal/drill/dbrelay"
	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

const (
	// databaseRate is shared by the requests that have no rate in the file. Their statements fail at breakingRate.
	databaseRate, breakingRate = 20, 60
	// outageLength is enough for a dozen requests to the health route.
	outageLength = 3 * time.Second
	// judgedFor is the start of a hang whose requests must all end, or pass timeout_within.
	judgedFor = 1500 * time.Millisecond
	// beyondThePool requests are sent after those that take every connection.
	beyondThePool = 5
)

// runOnDatabase queues requests before there is any load, since a load may deadlock the pool before it has a baseline.
func (t *trial) runOnDatabase() (well bool, err error) {
	t.From, t.Rates = t.clock(), make([]float64, len(t.requests))
	if err := t.countRoundTrips(); err != nil || !t.measurePool() {
		return false, err
	} else if t.OnlyPool {
		return true, nil
	}
	t.say("Warming up the service, for the database")
	if t.Rates = t.shareRate(databaseRate); t.frozen != nil {
		return false, t.frozen
	}
	if err := t.takeBaseline(); err != nil || t.ctx.Err() != nil {
		return false, err
	}
	steps := []func() bool{t.freeze}
	if !t.SkipErrors {
		steps = append(steps, t.failOver, t.breakStatements)
	}
	return inTurn(steps...), nil
}

// countRoundTrips sends each request alone. Until there is a load, their answers are the baseline.
func (t *trial) countRoundTrips() error {
	t.say("Counting the round trips to the database")
	t.relay.Set(dbrelay.Behaviour{Watch: true})
	defer t.relay.Set(dbrelay.Behaviour{})
	for request, known := range t.record.Requests {
		wanted := 5
		if known.Alone > time.Second {
			wanted = fewestTraces
		}
		// A pool may still have connections that ended with --stand-by.
		var tries []record.Exchange
		for began := t.clock(); wanted > 0 && t.ctx.Err() == nil; t.pause(2 * evidence.AfterAnswer) {
			index := t.sender.One(request)
			if tries = append(tries, t.answer(index, firstAnswerWithin)); tries[len(tries)-1].Succeeded() {
				t.Traces, wanted = append(t.Traces, index), wanted-1
			} else if t.clock()-began > startWithin {
				return t.failing("sent one at a time", tries, began)
			}
		}
	}
	t.Phases = append(t.Phases, record.Phase{Kind: record.Baseline, Span: record.Span{From: t.From, To: t.clock()}, Recovered: true})
	e := t.look()
	for request := range t.record.Requests {
		t.record.Requests[request].UsesDatabase = e.TraceOf(request).RoundTrips > 0
	}
	if unused := t.relayUnused(); unused != "" {
		return errors.New("the service answered every request, but " + unused)
	} else if len(e.Users()) == 0 && t.ctx.Err() == nil {
		return fmt.Errorf("the service connects to %s, but no request sent a statement there. Add one that reads the database, with {{fresh}} in it if answers are cached", t.Relay.Listen)
	}
	return nil
}

// shareRate divides a rate among the requests that have none.
func (t *trial) shareRate(total float64) []float64 {
	open := stats.Count(t.record.Requests, func(r record.Request) bool { return !r.GivenRate })
	return t.ratesUpTo(func(int) float64 { return max(2, total/float64(open)) })
}

// outage disturbs the database with no load but the health route.
func (t *trial) outage(kind record.Kind, b dbrelay.Behaviour, length time.Duration) bool {
	t.quieten()
	rates := make([]float64, len(t.Rates))
	if health := t.look().Health(); health >= 0 {
		rates[health] = t.Rates[health]
	}
	t.begin(record.Phase{Kind: kind})
	t.relay.Set(b)
	t.sender.Steady(rates)
	t.pause(length)
	return t.recover()
}

func (t *trial) freeze() bool {
	hang := dbrelay.Behaviour{Hang: true}
	hasHealth := t.look().Health() >= 0
	if t.say("Making the database hang"); hasHealth && !t.outage(record.FrozenAlone, hang, outageLength) || !t.freezeUnderLoad() {
		return false
	} else if !hasHealth {
		return true
	}
	// A health route that keeps its last result for a while needs as long a hang, to tell it from one that has no worker.
	e := t.look()
	p := e.PhasesOf(record.Frozen)[0]
	if _, alone := e.HealthAlone(); !alone && e.HealthIn(p).Ill() {
		t.say("Doing that again with no load, to see why the health route suffered")
		return t.outage(record.FrozenAlone, hang, p.Length()+time.Second)
	}
	return true
}

// freezeUnderLoad first fills the pool, so that the requests of the load have to wait for a connection.
func (t *trial) freezeUnderLoad() bool {
	t.quieten()
	e := t.look()
	pool := e.PoolSize()
	t.begin(record.Phase{Kind: record.Frozen})
	t.relay.Set(dbrelay.Behaviour{Hang: true})
	t.burst(pool.Largest.Request, min(pool.Largest.Size, t.LimitWithin))
	t.pause(t.latest().From + evidence.FillFor + e.TraceOf(pool.Largest.Request).Lead - t.clock())
	t.sender.Steady(t.Rates)
	t.burst(pool.Largest.Request, beyondThePool+max(0, pool.Largest.Size-t.LimitWithin))

	decided := func() evidence.Freeze {
		var f evidence.Freeze
		until := t.clock() + judgedFor
		t.await(longestPressure(t.TimeoutWithin), lookEvery, func() bool {
			e := t.look()
			f = e.Freeze(*t.latest(), until)
			return e.Died(f.Span) || e.To > until+outageLength/2 && (f.Pending == 0 || f.Unbounded())
		})
		return f
	}
	// Only one kind of request may lack a timeout. It then takes more of those than there are connections.
	if f := decided(); len(f.Behind) > 0 && !f.Unbounded() && !pool.Unbounded {
		t.burst(f.Behind[0].Request, f.Connections+beyondThePool)
		decided()
	}
	return t.recover()
}

func (t *trial) failOver() bool {
	t.say("Cutting the database's connections, as a failover does")
	return t.outage(record.Cut, dbrelay.Behaviour{Down: true}, outageLength)
}

// breakStatements fails about two requests in three, each at a statement that chance picks.
func (t *trial) breakStatements() bool {
	e := t.look()
	if len(e.Deaths()) > 0 || e.Shrink().Before == 0 {
		return true
	}
	t.say("Making statements fail")
	rates := t.shareRate(breakingRate)
	var requests, trips float64
	for _, i := range e.Users() {
		requests, trips = requests+rates[i], trips+rates[i]*float64(e.TraceOf(i).RoundTrips)
	}
	t.sender.Steady(rates)
	t.begin(record.Phase{Kind: record.Breaking})
	t.relay.Set(dbrelay.Behaviour{Break: min(0.6, requests/trips)})
	t.await(failingAtMost, lookEvery, func() bool {
		e, p := t.look(), t.latest()
		errors := e.BrokenStatements()
		inReach := float64(errors)/p.Length().Seconds()*failingAtMost.Seconds() >= evidence.ErrorsForLeak
		return e.Died(p.Span) || errors >= evidence.ErrorsForLeak || p.Length() >= 2*failingAtLeast+t.slowest() && !inReach
	})
	return t.recover() && t.measurePoolAgain()
}
