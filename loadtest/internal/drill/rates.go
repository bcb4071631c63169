package drill

import (
	"fmt"
	"math"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

const (
	// overshoot is how far past limit_within the load aims to put the calls.
	overshoot = 1.6
	// bystanderRate is for a request that does not call the dependency, and has no rate in the file.
	bystanderRate = 10
	lowestRate    = 0.2
)

// capacity is a rate that a request carries with ease, as far as bursts of up to that size have shown.
type capacity struct {
	rate  float64
	burst int
	// full is true if a larger burst would show no more.
	full bool
}

// chooseRates gives each request that has no rate one at which calls that take hold pass limit_within, or the most that it carries with ease.
func (t *trial) chooseRates(hold time.Duration) []float64 {
	callers := stats.Count(t.Uses, record.Use.Calls)
	return t.ratesUpTo(func(request int) float64 {
		use := t.Uses[request]
		if !use.Calls() && callers > 0 {
			return bystanderRate
		}
		sideBySide := stats.Count(use.Steps, func(s record.Step) bool { return s.Turn == 0 })
		// Two requests each get enough to show a limit of their own. More share that.
		wanted := overshoot * float64(t.LimitWithin) / hold.Seconds() / float64(max(1, sideBySide)) * min(1, 2/float64(max(1, callers)))
		return min(max(wanted, bystanderRate), file.MaxRequestRate)
	})
}

// ratesUpTo gives each request that has no rate the one that is wanted, or the most that it carries with ease.
func (t *trial) ratesUpTo(want func(request int) float64) []float64 {
	rates := make([]float64, len(t.requests))
	var limited []int
	var given, chosen float64
	for i, request := range t.requests {
		if rates[i] = request.Rate; request.Rate > 0 {
			given += request.Rate
			continue
		}
		wanted := want(i)
		if rates[i] = min(wanted, t.capacityOf(i, wanted)); rates[i] < wanted {
			limited = append(limited, i)
		}
		chosen += rates[i]
	}
	for i, request := range t.requests {
		if request.Rate > 0 {
			continue
		}
		if slices.Contains(limited, i) {
			rates[i] /= float64(len(limited)) // they may be short of the same thing
		}
		rates[i] = max(lowestRate, math.Round(10*rates[i]*min(1, (file.MaxRate+healthRate-given)/chosen))/10)
	}
	return rates
}

// capacityOf sends ever larger bursts until one shows that the service carries the rate that is wanted.
// A request that only waits is as fast in a burst as alone, and can be sent at most of the rate that was seen.
// One that works for its time gets half.
func (r *runner) capacityOf(request int, wanted float64) float64 {
	const largest = 256
	alone := r.record.Requests[request].Alone
	// A burst is spread out, or its requests would all meet at a limit on their one quick call. All are still open at its end.
	spread := max(alone/4, alone-time.Second)
	c, known := r.capacities[request]
	if !known {
		c = capacity{rate: 0.5 / alone.Seconds(), burst: 1}
	}
	for c.rate < wanted && !c.full && r.frozen == nil && r.ctx.Err() == nil {
		r.quieten()
		c.burst *= 4
		sent := stats.Each(make([]int, c.burst), func(int) int {
			r.pause(spread / time.Duration(c.burst))
			return r.sender.One(request)
		})
		log := stats.Each(sent, func(index int) record.Exchange { return r.answer(index, time.Duration(c.burst)*alone+time.Second) })
		good := stats.Filter(log, record.Exchange.Succeeded)
		took, share := stats.Quantile(evidence.Latencies(good), 1), 0.5
		if took <= alone*13/10 {
			share = 0.8
		}
		rate := share * float64(len(good)) / max(took, time.Millisecond).Seconds()
		c.full = c.burst == largest || len(good) < len(log) || share < 0.8 && (c.burst >= largest/4 || rate < 1.5*c.rate && took > 500*time.Millisecond)
		c.rate = max(c.rate, rate)
		if len(good) < len(log) && !r.answersAgain(request) {
			r.frozen = fmt.Errorf("the service answered %q alone, but not within %s of a burst of %d, which the drill sent to choose a rate. "+
				"That may be a deadlock on its pool or its workers. To drill it all the same, restart it and give the request a low rate",
				r.requests[request].Name, evidence.Spoken(r.RecoverWithin), c.burst)
		}
	}
	r.capacities[request] = c
	return c.rate
}

// answersAgain waits for a service to get over a burst, so that the baseline is not blamed for it.
func (r *runner) answersAgain(request int) bool {
	r.quieten()
	return r.await(r.RecoverWithin, tryAgainAfter, func() bool { return r.answer(r.sender.One(request), firstAnswerWithin).Succeeded() })
}

// halveRates reports whether any rate was the drill's to lower.
func (t *trial) halveRates() (lowered bool) {
	for i, request := range t.requests {
		if request.Rate == 0 && t.Rates[i] > lowestRate {
			t.Rates[i], lowered = max(lowestRate, t.Rates[i]/2), true
		}
	}
	return lowered
}
