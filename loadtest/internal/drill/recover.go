package drill

import (
	"time"

	"headroom/loadtest/internal/drill/dbrelay"
	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/standin"
)

const (
	// slowerAfter is how long a service that answers everything rightly may stay slower than it was, before that is its new baseline.
	slowerAfter = 10 * time.Second
	// closeWithin is how long a breaker that has sent its probe gets to close.
	closeWithin = 10 * time.Second
	// backlogWithin is the wait for calls and answers that the service still owes.
	backlogWithin = 15 * time.Second
)

// recover ends the latest phase, and waits under the usual load until the service answers and calls as in its baseline.
func (t *trial) recover() bool {
	t.look()
	if t.Relayed {
		t.relay.Set(dbrelay.Behaviour{})
	} else {
		t.standIn.Set(standin.Behaviour{})
	}
	if kind := t.latest().Kind; kind == record.Alone || kind == record.Retrying || t.Relayed {
		t.sender.Steady(t.Rates)
	}
	since := t.clock()
	t.latest().Recovery = record.Span{From: since, To: since}
	var well, slower, rejected, told bool
	t.await(file.MaxDuration, 2*lookEvery, func() bool {
		e, p := t.look(), *t.latest()
		waited := p.Recovery.Length()
		if well = e.Well(since); !well && waited > slowerAfter+t.slowest() {
			slower = e.OnlySlower(since)
		}
		if !well && !told && waited > 2*evidence.WellFor+t.slowest() {
			told = true
			t.say("Waiting up to %s for the service to recover", evidence.Spoken(t.RecoverWithin))
		}
		p.Recovered = well || slower
		_, rejected = e.RejectionIn(p)
		probed := len(e.Arrived(p.Recovery.Last(closeWithin))) > 0 && waited < t.RecoverWithin+closeWithin
		return p.Recovered || rejected || e.Hopeless(p) || waited >= t.RecoverWithin && !probed
	})
	if t.latest().Recovered = well || slower; !t.latest().Recovered || rejected {
		return false
	}
	t.await(backlogWithin, lookEvery, func() bool {
		e := t.look()
		return e.Flow(since) < 1.3 && !e.Owing(e.To)
	})
	if slower || t.look().Faster(since) {
		t.renewBaseline()
	}
	return true
}

// renewBaseline keeps the old one if the service does not answer rightly now.
func (t *trial) renewBaseline() {
	from := t.clock()
	t.pause(max(warmUpStep, t.slowest()))
	if e := t.look(); e.OnlySlower(from) && !e.Spoilt(record.Span{From: from, To: e.To}) {
		t.Phases = append(t.Phases, record.Phase{Kind: record.Baseline, Span: record.Span{From: from, To: e.To}, Recovered: true})
	}
}
