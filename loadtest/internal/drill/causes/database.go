package causes

import (
	"slices"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/model"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stats"
)

const needsRelay = "The database was not disturbed. If the service uses PostgreSQL, add database and database_listen, and point the service at that port."

// judgeWithoutRelay rules on the database's own causes from what the other trials showed.
func judgeWithoutRelay(out *result.Drill, trials []*trial) {
	for _, c := range stats.Filter(all, func(c cause) bool { return c.rule == nil }) {
		i := slices.IndexFunc(trials, func(t *trial) bool { return c.withoutRelay != nil && c.withoutRelay(t).outcome == found })
		if i < 0 {
			out.CannotTell = append(out.CannotTell, c.note(file.DatabaseName, notTested(needsRelay)))
			continue
		}
		out.Findings = append(out.Findings, c.finding(trials[i], file.DatabaseName, "the database", c.withoutRelay(trials[i])))
	}
}

// describeDatabase gives what was measured on the way. None of it is a finding.
func (t *trial) describeDatabase() *result.DrillDatabase {
	d, pool := &result.DrillDatabase{Requests: []result.DrillDatabaseUse{}}, t.PoolSize()
	if pool.Bounded {
		d.PoolSize = &pool.Largest.Size
	}
	if f, ran := t.freeze(); ran && pool.Bounded && !f.Unbounded() && f.Wait(pool.Largest.Request) > 0 {
		d.WaitMS = milliseconds(f.Wait(pool.Largest.Request))
	}
	// ceiling is the rate at which the pool is full, if each request takes a connection so many times.
	ceiling := func(hold time.Duration, times float64) float64 {
		service := model.Service{Rate: 1, Replicas: 1, Even: true, Deadline: time.Hour, Resources: []model.Resource{{Hold: hold, Calls: times, Slots: pool.Largest.Size}}}
		return service.Plan().Ceiling
	}
	var trips float64
	for i, request := range t.Requests {
		trace := t.TraceOf(i)
		use := result.DrillDatabaseUse{Name: request.Name, RoundTrips: trace.RoundTrips, HoldMS: *milliseconds(trace.Hold)}
		if pool.Bounded && trace.Hold > 0 {
			use.FullAtRate = new(ceiling(trace.Hold, 1))
			d.Rate, trips = d.Rate+t.Rates[i], trips+t.Rates[i]*float64(trace.RoundTrips)
		}
		d.Requests = append(d.Requests, use)
	}
	if d.Rate > 0 {
		d.FullAtLatencyMS = new(ceiling(time.Millisecond, trips/d.Rate) / d.Rate)
	}
	return d
}

func (t *trial) connectionsOpen() line {
	return level(result.DrillLine{Name: "connections", Meaning: "open at the relay, in use or not", Look: "reference"}, evidence.LevelOf(t.Wire.Connections))
}

// poolChart shows peaks, since a wave is over within a step or two.
func (t *trial) poolChart(caption string) chart {
	peak := func(look result.DrillLine, l evidence.Level) line {
		return line{look, func(step record.Span) *float64 { return new(float64(l.Peak(step))) }}
	}
	return chart{
		title: "Requests that were queued for the database, and their connections", unit: "count", caption: caption,
		lines: []line{
			peak(result.DrillLine{Name: "requests waiting", Meaning: "sent, and not yet answered", Look: "waiting"}, evidence.LevelOf(t.Sent(t.Span, t.everyRequest()...))),
			peak(result.DrillLine{Name: "statements", Meaning: "connections with a statement under way", Look: "typical"}, evidence.LevelOf(t.Wire.Trips)),
			t.connectionsOpen(),
		},
	}
}
