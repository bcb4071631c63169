package causes

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stats"
)

// timelineStep is long enough for a few health requests.
const timelineStep = time.Second

// describe gives the result its figures, and the whole trial over time.
func (t *trial) describe() result.DrillDependency {
	d := result.DrillDependency{Name: t.Dependency, UsedBy: t.names(t.Callers()), Rates: map[string]float64{}}
	for i, request := range t.Requests {
		d.Rates[request.Name] = t.Rates[i]
	}
	for _, r := range t.rounds {
		if r.void == "" && r.Bound == evidence.OwnLimit && !r.Later && (d.Limit == nil || r.Plateau > *d.Limit) {
			d.Limit = &r.Plateau
		}
	}
	if t.Relayed {
		d.UsedBy = t.names(t.Users())
	} else if noLimit.lookIn(t).outcome == found {
		d.Limit = nil
	}
	if !t.Relayed && noTimeout.lookIn(t).outcome == held {
		d.TimeoutMS = milliseconds(cmp.Or(stats.Quantile(t.Timeouts(), 1), t.rounds[0].Timeout()))
	}
	for _, p := range t.Phases {
		w := window(p, t.Span)
		for i, request := range t.Requests {
			w.Streams = append(w.Streams, result.Stream{Name: request.Name, Traffic: t.traffic(i, p.Span)})
		}
		d.Phases = append(d.Phases, w)
	}
	d.Timeline = t.timeline(d.Limit)
	return d
}

// traffic counts answers when they came, and latency by when the request was sent: a hang gives no answers.
func (t *trial) traffic(request int, during record.Span) result.Traffic {
	sent, one := t.Sent(during, request), 1/max(during.Length(), time.Millisecond).Seconds()
	traffic := result.Traffic{Offered: float64(len(sent)) * one}
	for _, x := range t.Ended(during, request) {
		switch {
		case t.Right(x):
			traffic.Goodput += one
		case x.Status == http.StatusServiceUnavailable:
			traffic.Shed += one
		case x.Status == http.StatusAccepted:
			traffic.Pending += one
		default:
			traffic.Failed += one
		}
	}
	if all := slices.Sorted(slices.Values(evidence.Latencies(sent))); len(all) > 0 {
		traffic.P50MS, traffic.P95MS, traffic.P99MS = milliseconds(stats.Median(all)), milliseconds(stats.Quantile(all, 0.95)), milliseconds(stats.Quantile(all, 0.99))
	}
	return traffic
}

func (t *trial) timeline(limit *int) (all []result.Series) {
	add := func(chart, unit string, l line) {
		all = append(all, result.Series{
			Chart: chart, Name: l.Name, Unit: unit, Reference: l.Look == "reference", Step: timelineStep.Seconds(), Values: l.over(t.Span, timelineStep),
		})
	}
	if t.Relayed {
		add("connections", "calls", t.connectionsOpen())
		add("connections", "calls", t.unanswered(t.Users(), "requests waiting"))
	} else {
		add("in flight", "calls", t.callsInFlight())
		if t.Database.Named {
			add("in flight", "calls", t.sampled(transactionsLine, func(s record.Sample) int { return s.Waiting }))
		}
		if limit != nil {
			add("in flight", "calls", constant("limit", "", float64(*limit)))
		}
		add("calls", "/s", t.arriving())
		add("calls", "/s", t.sending(t.Callers()))
	}
	for i, request := range t.Requests {
		offered := t.sending([]int{i})
		offered.Name = "offered"
		add(request.Name+": requests", "/s", offered)
		add(request.Name+": requests", "/s", t.endings([]int{i}, goodputLine, t.Right))
		add(request.Name+": requests", "/s", t.endings([]int{i}, unreachableLine, t.Wrong))
		add(request.Name+": latency", "ms", t.latency(i, "p50", 0.5))
		add(request.Name+": latency", "ms", t.latency(i, "p99", 0.99))
	}
	return all
}

func (t *trial) latency(request int, name string, q float64) line {
	return line{result.DrillLine{Name: name}, func(step record.Span) *float64 {
		if all := evidence.Latencies(t.Sent(step, request)); len(all) > 0 {
			return milliseconds(stats.Quantile(all, q))
		}
		return nil
	}}
}

func milliseconds(d time.Duration) *float64 { return new(float64(d.Microseconds()) / 1000) }
