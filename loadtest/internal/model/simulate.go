package model

import (
	"cmp"
	"container/heap"
	"math"
	"math/rand/v2"
	"slices"

	"headroom/stubs/latency"
)

// A source is one stream of calls to a simulated gate.
type source struct {
	rate float64
	// even is true if the calls are evenly spaced. Otherwise they are a Poisson stream.
	even bool
	hold func(*rand.Rand) float64
}

// outcome is what becomes of the calls to a gate in the long run.
type outcome struct {
	// shed is the share of each source's calls that are shed.
	shed []float64
	// wait is the mean over all calls, and longWait the wait that 99 in 100 do not pass.
	wait, longWait float64
}

// seeded gives the same numbers every time, so that the same question gets the same answer.
func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// simulate sends calls through a gate: first come, first served, and shed after the gate's wait or
// at once if its queue is full. No exact formula covers a bounded wait with hold times that are
// constant or log-normal. busy is the number of slots that the sources would keep busy.
func simulate(g gate, busy float64, sources ...source) outcome {
	random := seeded()
	gap := func(s source) float64 {
		if s.even {
			return 1 / s.rate
		}
		return random.ExpFloat64() / s.rate
	}
	var rate float64
	due := make([]float64, len(sources))
	for i, s := range sources {
		rate, due[i] = rate+s.rate, random.Float64()*gap(s)
	}
	line := newLine(g, rate, busy)

	calls := max(300_000, 200*int(busy))
	var waits []float64
	o, sent := outcome{shed: make([]float64, len(sources))}, make([]float64, len(sources))
	for n := -calls / 10; n < calls; n++ { // the first tenth only warms the gate up
		i := slices.Index(due, slices.Min(due))
		wait, admitted := line.arrive(due[i], sources[i].hold(random))
		due[i] += gap(sources[i])
		if n < 0 {
			continue
		}
		if sent[i]++; !admitted {
			o.shed[i]++
		}
		if o.wait += wait; wait > 0 && n%10 == 0 {
			waits = append(waits, wait)
		}
	}
	for i := range sources {
		o.shed[i] /= max(1, sent[i])
	}
	o.wait /= float64(calls)
	// waits has every tenth call, so a hundredth of the calls is this many.
	if slowest := calls / 1000; len(waits) > slowest {
		slices.SortFunc(waits, func(a, b float64) int { return cmp.Compare(b, a) })
		o.longWait = waits[slowest]
	}
	return o
}

// line is the state of a simulated gate.
type line struct {
	gate
	// free is when each slot is next free, and waiting when each waiter leaves the queue, in order.
	free    earliestFirst
	waiting []float64
}

// newLine starts an overloaded gate with its queue full, since a long one would take too many calls to fill.
func newLine(g gate, rate, busy float64) *line {
	l := &line{gate: g, free: make(earliestFirst, int(g.slots))}
	hold := busy / rate
	if backlog := min(g.wait, g.queue*hold/g.slots); busy > g.slots && backlog < unlimited {
		for i := range l.free {
			l.free[i] = backlog + hold*float64(i)/g.slots
		}
	}
	return l
}

func (l *line) arrive(now, hold float64) (wait float64, admitted bool) {
	for len(l.waiting) > 0 && l.waiting[0] <= now {
		l.waiting = l.waiting[1:]
	}
	const rounding = 1e-9
	if wait = max(0, l.free[0]-now); wait > rounding {
		if float64(len(l.waiting)) >= l.queue {
			return 0, false
		}
		l.waiting = append(l.waiting, now+min(wait, l.wait))
		if wait > l.wait {
			return l.wait, false
		}
	}
	l.free[0] = now + wait + hold
	heap.Fix(&l.free, 0)
	return wait, true
}

// earliestFirst is a heap of times.
type earliestFirst []float64

func (h earliestFirst) Len() int           { return len(h) }
func (h earliestFirst) Less(i, j int) bool { return h[i] < h[j] }
func (h earliestFirst) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *earliestFirst) Push(t any)        { *h = append(*h, t.(float64)) }

func (h *earliestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// logNormal is work with this median and 99th percentile. It is constant unless p99 is the larger.
func logNormal(median, p99 float64) step {
	if median <= 0 || p99 <= median {
		return step{work: median}
	}
	sigma := latency.Sigma(median, p99)
	return step{work: median * math.Exp(sigma*sigma/2), sigma: sigma}
}

// draw is how long the step takes on one occasion, if it waits so long at the gate with this name.
// timedOut is true if that passes the timeout of a call in it.
func (s step) draw(random *rand.Rand, at string, wait float64) (seconds float64, timedOut bool) {
	for _, in := range s.inner {
		took, late := in.draw(random, at, wait)
		timedOut = timedOut || late
		if s.parallel {
			seconds = max(seconds, took)
		} else {
			seconds += took
		}
	}
	if s.sigma > 0 {
		seconds += s.work * math.Exp(s.sigma*random.NormFloat64()-s.sigma*s.sigma/2)
	} else {
		seconds += s.work
	}
	if s.gate.name == at {
		seconds += wait
	}
	return seconds, timedOut || s.timeout > 0 && seconds > s.timeout
}

// drawHold is draw for a step in which nothing queues.
func (s step) drawHold(random *rand.Rand) float64 {
	seconds, _ := s.draw(random, "", 0)
	return seconds
}

// varies reports whether the step's time has a tail.
func (s step) varies() bool { return s.sigma > 0 || slices.ContainsFunc(s.inner, step.varies) }
