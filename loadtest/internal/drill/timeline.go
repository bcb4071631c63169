package drill

import (
	"net/http"
	"time"

	"headroom/loadtest/internal/result"
)

// timelineStep is long enough for a few health requests.
const timelineStep = time.Second

// describe gives the page its figures and charts.
func (e *evidence) describe() result.DrillDependency {
	d := result.DrillDependency{Name: e.name(), UsedBy: e.names(e.callers()), Phases: []result.Window{}, Timeline: []result.Series{}}
	if e.normal == nil {
		return d
	}
	if e.bound == ownLimit {
		d.Limit = &e.height.calls
	}
	if e.timeout() > 0 && len(e.overdueCalls()) == 0 {
		d.TimeoutMS = milliseconds(e.timeout())
	}
	var failed span
	if n := len(e.failures); n > 0 {
		failed = span{e.failures[0].from, e.failures[n-1].to}
	}
	for i, phase := range []span{e.baseline, e.slow, e.hung, failed} {
		if phase.length() > 0 {
			d.Phases = append(d.Phases, e.window([]string{"baseline", "slow", "hung", "failing"}[i], phase))
		}
	}
	d.Timeline = e.timeline(d.Limit)
	return d
}

func (r *record) window(name string, phase span) result.Window {
	w := result.Window{Name: name, From: max(0, phase.from.Sub(r.whole.from).Seconds()), To: phase.to.Sub(r.whole.from).Seconds(), Gates: []result.Gate{}}
	for i, stream := range r.streams {
		log := r.of(i)
		if phase == r.baseline {
			log = endedIn(log, phase) // the slow phase catches its last requests
		}
		w.Streams = append(w.Streams, result.Stream{Name: stream.Name, Traffic: r.trafficIn(log, phase)})
	}
	return w
}

// trafficIn counts answers when they came, and latency by when the request was sent: a hang gives no answers.
func (r *record) trafficIn(log []exchange, during span) result.Traffic {
	sent := sentIn(log, during)
	t := result.Traffic{Offered: float64(len(sent)) / during.seconds()}
	for _, e := range endedIn(log, during) {
		switch one := 1 / during.seconds(); {
		case r.right(e):
			t.Goodput += one
		case e.status == http.StatusServiceUnavailable:
			t.Shed += one
		case e.status == http.StatusAccepted:
			t.Pending += one
		default:
			t.Failed += one
		}
	}
	if all := latencies(sent); len(all) > 0 {
		t.P50MS, t.P95MS, t.P99MS = milliseconds(quantile(all, 0.5)), milliseconds(quantile(all, 0.95)), milliseconds(quantile(all, 0.99))
	}
	return t
}

func (r *record) timeline(limit *int) (all []result.Series) {
	add := func(chart, name, unit string, reference bool, value func(span) *float64) {
		s := result.Series{Chart: chart, Name: name, Unit: unit, Reference: reference, Step: timelineStep.Seconds()}
		for from := r.whole.from; !from.Add(timelineStep).After(r.whole.to); from = from.Add(timelineStep) {
			s.Values = append(s.Values, value(span{from, from.Add(timelineStep)}))
		}
		all = append(all, s)
	}
	inFlight := r.inFlight()
	add("in flight", "calls in flight", "calls", false, func(s span) *float64 { return new(float64(quantile(each(s.ticks(), inFlight), 0.75))) })
	if r.drill.Database != "" {
		add("in flight", "idle in transaction", "calls", false, func(s span) *float64 {
			counts := each(sampledIn(r.samples, s), func(s sessionSample) float64 { return float64(s.count(sessionIdleInTransaction)) })
			if len(counts) == 0 {
				return nil
			}
			return new(quantile(counts, 0.75))
		})
	}
	if limit != nil {
		add("in flight", "limit", "calls", true, func(span) *float64 { return new(float64(*limit)) })
	}
	callers := r.of(r.callers()...)
	add("calls", "calls", "/s", false, func(s span) *float64 { return new(float64(len(arrivedIn(r.calls, s))) / s.seconds()) })
	add("calls", "requests", "/s", true, func(s span) *float64 { return new(float64(len(sentIn(callers, s))) / s.seconds()) })
	for i, stream := range r.streams {
		log, requests, latency := r.of(i), stream.Name+": requests", stream.Name+": latency"
		steps := map[span]result.Traffic{}
		in := func(s span) result.Traffic {
			if _, ok := steps[s]; !ok {
				steps[s] = r.trafficIn(log, s)
			}
			return steps[s]
		}
		add(requests, "offered", "/s", true, func(s span) *float64 { return new(in(s).Offered) })
		add(requests, "goodput", "/s", false, func(s span) *float64 { return new(in(s).Goodput) })
		add(requests, "failed", "/s", false, func(s span) *float64 { t := in(s); return new(t.Failed + t.Shed + t.Pending) })
		add(latency, "p50", "ms", false, func(s span) *float64 { return in(s).P50MS })
		add(latency, "p99", "ms", false, func(s span) *float64 { return in(s).P99MS })
	}
	return all
}

func milliseconds(d time.Duration) *float64 { return new(float64(d.Microseconds()) / 1000) }
