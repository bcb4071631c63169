package observe

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/scrape"
	"headroom/services/platform/gate"
)

// Summarise turns samples, oldest first, into an observation with no stacks.
func Summarise(samples []Sample) result.Observation {
	last := samples[len(samples)-1]
	o := result.Observation{Gates: []result.ObservedGate{}, Answers: []result.Answer{}, Services: map[string]result.ObservedService{}, Postgres: result.ObservedPostgres{Down: last.postgres.Down}}
	for _, sample := range samples {
		n := float64(len(samples))
		o.Postgres.Active += sample.postgres.Active / n
		o.Postgres.IdleInTransaction += sample.postgres.IdleInTransaction / n
		o.Postgres.LockWaits += sample.postgres.LockWaits / n
		o.Postgres.TableLockWaits += sample.postgres.TableLockWaits / n
		o.Postgres.Refused = cmp.Or(o.Postgres.Refused, sample.postgres.Refused)
		if q, kept := sample.postgres.LockQueue, o.Postgres.LockQueue; q != nil && (kept == nil || q.LongestWaitMS >= kept.LongestWaitMS) {
			o.Postgres.LockQueue = q
			o.Postgres.LockQueueEnded = last.postgres.LockQueue == nil || last.postgres.LockQueue.Head.PID != q.Head.PID
		}
	}
	for service := range last.services {
		var h history
		missed := 0
		for _, sample := range samples {
			if missed++; sample.services[service] != nil {
				h, missed = append(h, sample.services[service]), 0
			}
		}
		if len(h) == 0 || missed > 1 { // a service that is merely busy can miss one
			o.Services[service] = result.ObservedService{Down: true}
			continue
		}
		o.Seconds = max(o.Seconds, rounded(h.seconds()))
		o.Answers, o.Changed = append(o.Answers, h.answers(service)...), append(o.Changed, h.changed(service)...)
		gates := h.gates(service)
		o.Gates = append(o.Gates, gates...)
		o.Services[service] = result.ObservedService{
			Restarted: h.restarted(), Missed: len(samples) - len(h), NoGates: len(gates) == 0,
			CPU: h.rate("process_cpu_seconds_total"), Procs: h.last().Sum("go_sched_gomaxprocs_threads"),
			Runnable: h.mean("go_sched_goroutines_runnable_goroutines"), InSyscall: h.mean("go_sched_goroutines_not_in_go_goroutines"),
		}
	}
	slices.SortFunc(o.Gates, func(a, b result.ObservedGate) int { return cmp.Compare(a.Name(), b.Name()) })
	slices.SortFunc(o.Answers, compareAnswers)
	slices.Sort(o.Changed)
	return o
}

// A history is the scrapes of one service, of which there is at least one.
type history []*reading

func (h history) gates(service string) (gates []result.ObservedGate) {
	for resource := range h.last().By("headroom_gate_limit", "resource") {
		gates = append(gates, h.gate(service, resource))
	}
	return gates
}

func (h history) gate(service, resource string) result.ObservedGate {
	its := []string{"resource", resource}
	calls := h.growthBy("headroom_dependency_calls_total", "outcome", its...)
	rejections := h.growthBy("headroom_gate_rejections_total", "reason", its...)
	holds, held := h.growth("headroom_gate_hold_seconds_count", its...), h.growth("headroom_gate_hold_seconds_sum", its...)
	g := result.ObservedGate{
		Service: service, Resource: resource, Limit: h.last().Sum("headroom_gate_limit", its...),
		InUse: h.mean("headroom_gate_in_use", its...), Waiting: h.mean("headroom_gate_waiting", its...),
		Released: h.perSecond(holds), OldestMS: math.Round(1000 * h.last().Sum("headroom_gate_oldest_holder_seconds", its...)),
		Rejected: rounded(h.perSecond(total(rejections)) - h.perSecond(rejections["caller_left"])),

		Calls: h.perSecond(total(calls)), Failed: h.perSecond(calls["failed"] + calls["shed"] + calls["refused"]), TimedOut: h.perSecond(calls["timeout"] + calls["deadline"]),
		PastDeadline: h.perSecond(calls["deadline"]),
		Retries:      h.rate("headroom_dependency_retries_total", its...),
	}
	// Only a call can close a breaker. One that no call has met since the provider recovered says nothing of the present.
	met := rejections[string(gate.BreakerOpen)]+g.Failed+g.TimedOut > 0
	g.BreakerOpen = met && h.mean("headroom_dependency_breaker_state", its...) > 0
	for kind := range h.last().By(gate.InfoMetric, "kind", its...) {
		g.Kind = kind
	}
	if held == 0 || holds == 0 {
		return g
	}
	g.HoldMS, g.Inside = rounded(1000*held/holds), map[string]float64{}
	for inner, seconds := range h.growthBy("headroom_gate_nested_seconds_total", "inner", its...) {
		g.Inside[inner] = rounded(min(1, seconds/held))
	}
	maps.DeleteFunc(g.Inside, func(_ string, share float64) bool { return share == 0 })
	return g
}

func (h history) last() *reading { return h[len(h)-1] }

func (h history) seconds() float64 { return h.last().at.Sub(h[0].at).Seconds() }

func (h history) mean(metric string, labels ...string) (sum float64) {
	for _, read := range h {
		sum += read.Sum(metric, labels...)
	}
	return rounded(sum / float64(len(h)))
}

func (h history) rate(metric string, labels ...string) float64 {
	return h.perSecond(h.growth(metric, labels...))
}

func (h history) perSecond(count float64) float64 {
	if count == 0 { // a single reading lasts no time
		return 0
	}
	return rounded(count / h.seconds())
}

func (h history) growth(metric string, labels ...string) float64 {
	return total(h.growthBy(metric, "resource", labels...))
}

func (h history) growthBy(metric, by string, labels ...string) map[string]float64 {
	return growth(h, func(s scrape.Metrics) map[string]float64 { return s.By(metric, by, labels...) })
}

// growth is by how much each counter that is still there rose. A restart's fall counts as nothing.
func growth[K comparable](h history, counters func(scrape.Metrics) map[K]float64) map[K]float64 {
	rose, latest, before := map[K]float64{}, counters(h.last().Metrics), counters(h[0].Metrics)
	for _, read := range h[1:] {
		after := counters(read.Metrics)
		for key := range latest {
			rose[key] += max(0, after[key]-before[key])
		}
		before = after
	}
	return rose
}

func total(counts map[string]float64) (sum float64) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

func rounded(x float64) float64 { return math.Round(x*100) / 100 }
