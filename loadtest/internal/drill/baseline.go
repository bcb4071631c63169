package drill

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/standin"
	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/stats"
)

const (
	warmUpStep = 2 * time.Second
	// warmUpWithin bounds the wait for latency to settle, and coldWithin that for a service which sheds some of a given rate.
	warmUpWithin = 16 * time.Second
	coldWithin   = 36 * time.Second
	// mostHalvings takes 80 requests a second down to about 1.
	mostHalvings = 6
)

// takeBaseline sends the load until it is answered well and no longer gets faster. It lowers the rates that are its own to choose.
func (t *trial) takeBaseline() error {
	step := max(warmUpStep, t.slowest())
	t.sender.Steady(t.Rates)
	t.pause(t.slowest())
	began, before := t.clock(), time.Duration(0)
	for strained, halvings := 0, 0; t.ctx.Err() == nil; {
		t.sender.Forget()
		t.pause(step)
		log, _ := t.sender.Log()
		whole := record.Span{From: began, To: t.clock()}
		failing, typical, slow := t.assess(log, whole.Last(step))
		easy := !slices.ContainsFunc(slow, func(i int) bool { return !t.record.Requests[i].GivenRate })
		settled := before > 0 && typical >= before*2/3-time.Millisecond
		before = max(typical, 1)
		if failing == nil && (easy || halvings == mostHalvings) {
			if done, err := t.conclude(log, whole, step, settled); done {
				return err
			}
			continue
		}
		worst := stats.Filter(failing, func(x record.Exchange) bool { return !x.Succeeded() })
		overloaded := failing == nil || passing(worst[0].Status, worst[0].Failure)
		if strained++; overloaded && strained >= 2 && (settled || strained >= 4) && halvings < mostHalvings && t.halveRates() {
			t.quieten()
			t.sender.Steady(t.Rates)
			t.pause(t.slowest())
			began, before, strained, halvings = t.clock(), 0, 0, halvings+1
		} else if failing != nil && (whole.Length() >= coldWithin || !overloaded && strained >= 2) {
			return t.failing(fmt.Sprintf("at %s a second", render.Number(t.Rates[failing[0].Request])), failing, whole.To-step)
		} else if failing == nil && strained >= 4 {
			halvings = mostHalvings // nothing is left to lower
		}
	}
	return nil
}

// assess returns the exchanges of a request of which over a tenth failed in a span. slow are the requests
// that were much slower than they are alone.
func (t *trial) assess(log []record.Exchange, during record.Span) (failing []record.Exchange, typical time.Duration, slow []int) {
	for i, request := range t.record.Requests {
		// A request that is still young may yet be answered.
		own := stats.Filter(log, func(x record.Exchange) bool {
			return x.Request == i && x.Sent >= t.From && (during.Has(x.Ended) || !x.Done() && during.To-x.Sent > max(3*time.Second, 3*request.Alone))
		})
		if failing == nil && stats.Share(own, func(x record.Exchange) bool { return !x.Succeeded() }) > 0.1 {
			failing = own
		}
		median := stats.Median(evidence.Latencies(own))
		typical += median
		if request.Strained(median) {
			slow = append(slow, i)
		}
	}
	return failing, typical, slow
}

// conclude makes the end of a warm-up the baseline, once it has lasted long enough.
func (t *trial) conclude(log []record.Exchange, whole record.Span, step time.Duration, settled bool) (done bool, _ error) {
	baseline := whole.Last(step * 3 / 2)
	if failing, _, slow := t.assess(log, baseline); failing != nil || (!settled || slow != nil) && whole.Length() < warmUpWithin {
		return false, nil
	}
	if uncalled := t.uncalled(0); uncalled != "" {
		if whole.Length() < max(3*warmUpStep, evidence.Seconds(1/slices.Min(t.Rates))+warmUpStep) {
			return false, nil
		}
		return true, fmt.Errorf("the service answered every request, but %s, or add a request that calls it. If the service caches the answer, put %s in the request", uncalled, file.Fresh)
	}
	if ours := t.standInTrouble(baseline.From); ours != "" && slices.ContainsFunc(t.standIns, func(s *standin.StandIn) bool {
		return stats.Share(s.Calls(baseline.From), func(c record.Call) bool { return c.End > record.Released }) > 0.1
	}) {
		return true, errors.New("the service answered every request, but its calls fail. " + ours)
	}
	t.Phases = append(t.Phases, record.Phase{Kind: record.Baseline, Span: baseline, Recovered: true})
	// One bad moment of the machine is no reason to give up. If it holds up the last answers, each seems to take more calls.
	e := t.look()
	if (e.Spoilt(baseline) || e.Owing(baseline.From) || e.Owing(baseline.To)) && whole.Length() < coldWithin {
		t.Phases = t.Phases[:len(t.Phases)-1]
		return false, nil
	}
	return true, nil
}
