package causes

import (
	"slices"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stats"
)

// A chart is the picture of one finding.
type chart struct {
	title, caption, unit string
	// rates is true if a line counts events for each second.
	rates bool
	lines []line
}

// A line has a value for each step of a chart, or nil where nothing was measured.
type line struct {
	result.DrillLine
	value func(step record.Span) *float64
}

// The looks of the lines that several charts have.
var (
	goodputLine      = result.DrillLine{Name: "goodput", Meaning: "succeeded, even if late", Look: "goodput"}
	answeredLine     = result.DrillLine{Name: "answered", Meaning: "with any status", Look: "typical"}
	unreachableLine  = result.DrillLine{Name: "failed", Meaning: "no answer at all", Look: "failed"}
	transactionsLine = result.DrillLine{Name: "idle in transaction", Meaning: "database sessions that wait with a transaction open", Look: "waiting"}
	sessionsLine     = result.DrillLine{Name: "sessions", Meaning: "the service's, in the database", Look: "reference"}
)

// draw shows a span and a little on each side, with its own time axis.
func (t *trial) draw(c chart, during record.Span) *result.DrillChart {
	const margin, points = time.Second, 80
	shown := record.Span{From: max(t.From, during.From-margin), To: min(t.To, during.To+margin)}
	shortest := 250 * time.Millisecond
	if c.rates {
		shortest = time.Second // a steady 5 a second would swing between 4 and 8
	}
	step := max(shortest, (shown.Length() / points).Round(shortest))
	drawn := &result.DrillChart{Title: c.title, Caption: c.caption, Unit: c.unit, Step: step.Seconds()}
	for _, p := range t.Phases {
		if p.Overlap(shown) > 0 {
			drawn.Phases = append(drawn.Phases, window(p, shown))
		}
	}
	for _, l := range c.lines {
		l.Values = l.over(shown, step)
		drawn.Lines = append(drawn.Lines, l.DrillLine)
	}
	return drawn
}

func (l line) over(shown record.Span, step time.Duration) (values []*float64) {
	for from := shown.From; from+step <= shown.To; from += step {
		values = append(values, l.value(record.Span{From: from, To: from + step}))
	}
	return values
}

func window(p record.Phase, shown record.Span) result.Window {
	return result.Window{Name: string(p.Kind), From: max(0, p.From-shown.From).Seconds(), To: (min(p.To, shown.To) - shown.From).Seconds(), Gates: []result.Gate{}}
}

func perSecond(n int, step record.Span) *float64 { return new(float64(n) / step.Length().Seconds()) }

func constant(name, meaning string, value float64) line {
	return line{result.DrillLine{Name: name, Meaning: meaning, Look: "reference"}, func(record.Span) *float64 { return &value }}
}

func level(look result.DrillLine, l evidence.Level) line {
	return line{look, func(step record.Span) *float64 { return new(float64(l.Usual(step))) }}
}

func (t *trial) callsInFlight() line {
	return level(result.DrillLine{Name: "calls in flight", Meaning: "sent, and not yet answered", Look: "typical"}, evidence.LevelOf(t.Calls))
}

func (t *trial) unanswered(requests []int, name string) line {
	return level(result.DrillLine{Name: name, Meaning: "sent, and not yet answered", Look: "waiting"}, evidence.LevelOf(t.Sent(t.Span, requests...)))
}

func (t *trial) arriving() line {
	return line{result.DrillLine{Name: "calls", Meaning: "sent by the service", Look: "typical"}, func(step record.Span) *float64 { return perSecond(len(t.Arrived(step)), step) }}
}

func (t *trial) sending(requests []int) line {
	look := result.DrillLine{Name: "requests", Meaning: "sent by the drill", Look: "reference"}
	return line{look, func(step record.Span) *float64 { return perSecond(len(t.Sent(step, requests...)), step) }}
}

// endings counts the requests that end in some way.
func (t *trial) endings(requests []int, look result.DrillLine, counts func(record.Exchange) bool) line {
	ends := stats.Each(stats.Filter(t.Sent(t.Span, requests...), counts), func(x record.Exchange) record.Time { return x.Ended })
	return line{look, func(step record.Span) *float64 { return perSecond(stats.Count(ends, step.Has), step) }}
}

func (t *trial) sampled(look result.DrillLine, count func(record.Sample) int) line {
	return line{look, func(step record.Span) *float64 {
		if samples := t.Sampled(step); len(samples) > 0 {
			return new(float64(stats.Quantile(stats.Each(samples, count), 0.75)))
		}
		return nil
	}}
}

// oldest is the age in seconds of the oldest call or request that is open. They are in order of their start.
func oldest[T interface{ Open() record.Span }](name, meaning string, all []T) line {
	return line{result.DrillLine{Name: name, Meaning: meaning, Look: "slowest"}, func(step record.Span) *float64 {
		if i := slices.IndexFunc(all, func(one T) bool { return one.Open().Overlap(step) > 0 }); i >= 0 {
			return new((min(all[i].Open().To, step.To) - all[i].Open().From).Seconds())
		}
		return new(0.0)
	}}
}
