package model

import (
	"math"
	"slices"
	"strings"
)

// Inside the model, times are in seconds and the lack of a limit is infinity.
var unlimited = math.Inf(1)

// gate is a scarce resource. A caller is shed after wait, or at once if queue others are waiting.
type gate struct {
	name               string
	slots, wait, queue float64
	// stub marks a provider's own capacity, which is also spent on callers that have left.
	stub bool
	// breaker is true if callers stop coming when the provider is too slow.
	breaker bool
	source  gateSource
}

// gateSource names the settings from which a gate's numbers came. slots may name several, with spaces between.
type gateSource struct{ slots, wait, queue, abandoned string }

// stepSource says where a step's numbers came from: its work is fixed, plus the setting delay so many times.
type stepSource struct {
	fixed, times float64
	delay        string
	// dependency is set on a call, and starts the names of its settings.
	dependency string
}

// step is part of a request: holding a gate, if it names one, through work and the inner steps.
type step struct {
	gate gate
	// work is a mean. If sigma is above 0, the work is log-normal with that shape.
	work       float64
	sigma      float64
	inner      []step
	parallel   bool
	timeout    float64
	unreliable bool
	source     stepSource
}

// across is the step as several replicas of order serve it: each has gates of its own.
func (s step) across(replicas int) step {
	if strings.HasPrefix(s.gate.name, "order.") {
		s.gate.slots *= float64(replicas)
		s.gate.queue *= float64(replicas)
	}
	s.inner = slices.Clone(s.inner)
	for i, in := range s.inner {
		s.inner[i] = in.across(replicas)
	}
	return s
}

// time is how long the step takes when nothing queues.
func (s step) time() float64 {
	var inner float64
	for _, in := range s.inner {
		if s.parallel {
			inner = max(inner, in.time())
		} else {
			inner += in.time()
		}
	}
	return s.work + inner
}

// demand is one visit by a request to a gate.
type demand struct {
	gate
	hold float64
	// step is what is done during the hold.
	step step
	// outer are the gates held meanwhile, innermost first.
	outer []gate
	// slack is how long the visit can queue before a call's timeout passes.
	slack float64
	// parallel is true if the request makes other visits at the same time.
	parallel bool
}

// path is a request, flattened.
type path struct {
	root    step
	demands []demand
	time    float64
	// slack is the least of any call's, and negative if a call times out even without a queue.
	slack      float64
	unreliable bool
}

func flatten(root step) path {
	p := path{root: root, time: root.time(), slack: unlimited}
	p.add(root, demand{slack: unlimited})
	return p
}

func (p *path) add(s step, at demand) {
	p.unreliable = p.unreliable || s.unreliable
	if s.timeout > 0 {
		at.slack = min(at.slack, s.timeout-s.time())
		p.slack = min(p.slack, at.slack)
	}
	if s.gate.name != "" {
		at.gate, at.hold, at.step = s.gate, s.time(), s
		p.demands = append(p.demands, at)
		at.outer = slices.Concat([]gate{s.gate}, at.outer)
	}
	at.parallel = at.parallel || s.parallel
	for _, in := range s.inner {
		p.add(in, at)
	}
}

// hold is the slot time that one request takes from a gate.
func (p path) hold(name string) (total float64) {
	for _, d := range p.demands {
		if d.name == name {
			total += d.hold
		}
	}
	return total
}

// visit finds the request's first visit to a gate.
func (p path) visit(name string) (demand, bool) {
	i := slices.IndexFunc(p.demands, func(d demand) bool { return d.name == name })
	if i < 0 {
		return demand{}, false
	}
	return p.demands[i], true
}
