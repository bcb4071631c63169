package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// Seconds turns a number into a duration.
func Seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// Spoken writes a duration for a sentence.
func Spoken(d time.Duration) string {
	if d < 995*time.Millisecond {
		return fmt.Sprintf("%d ms", max(1, d.Round(time.Millisecond).Milliseconds()))
	}
	return fmt.Sprintf("%g s", d.Round(100*time.Millisecond).Seconds())
}

// Counted writes "1 call" or "2 calls".
func Counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Listed writes "a, b and c".
func Listed(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// Named writes the names of some requests, in quotes.
func (e *Evidence) Named(requests ...int) string {
	return Listed(stats.Each(requests, func(i int) string { return strconv.Quote(e.Requests[i].Name) }))
}

// Fates counts what became of some requests, as in "3 got status 500 and 1 got no answer".
func Fates(log []record.Exchange) string {
	fates, times := stats.Commonest(stats.Each(log, fate))
	return Listed(stats.Each(fates, func(fate string) string { return fmt.Sprint(times[fate], " ", fate) }))
}

func fate(x record.Exchange) string {
	switch {
	case x.Failure == record.Lacks:
		return fmt.Sprintf("got status %d with the wrong content", x.Status)
	case x.Status != 0 && x.Failure != record.Broken:
		return fmt.Sprintf("got status %d", x.Status)
	case x.Failure == record.Broken:
		return "lost the connection"
	case x.Failure == record.TimedOut || !x.Done():
		return "got no answer"
	}
	return "could not connect"
}

// Doing completes "when ...", for the moment t.
func (e *Evidence) Doing(t record.Time) string {
	probes := slices.Concat(e.Probes, stats.Each(e.BodyProbes, func(p record.BodyProbe) record.Probe { return p.Probe }))
	slices.SortStableFunc(probes, func(a, b record.Probe) int { return cmp.Compare(a.From, b.From) })
	for _, p := range slices.Backward(probes) {
		if p.From <= t && !slices.ContainsFunc(e.Phases, func(later record.Phase) bool { return p.From < later.From && later.From <= t }) {
			if p.Fault == record.Hang {
				return fmt.Sprintf("one call to %s hung", e.Dependency)
			}
			return fmt.Sprintf("one call to %s got %s", e.Dependency, p.Fault)
		}
	}
	for _, p := range slices.Backward(e.Phases) {
		switch {
		case p.Kind == record.Leaving && p.From <= t:
			return "clients hung up half way through a call to " + e.Dependency
		case p.From <= t && (p.Kind == record.Queued || p.Kind == record.QueuedAgain):
			return "requests had queued for the database"
		case p.Recovery.Has(t) && doing[p.Kind] != doing[record.Baseline]:
			return e.Subject() + " was well again, after it " + doing[p.Kind]
		case p.From <= t:
			return e.Subject() + " " + doing[p.Kind]
		}
	}
	return e.Subject() + " " + doing[record.Baseline]
}

var doing = map[record.Kind]string{
	record.Baseline: "was well", record.Alone: "was well", record.Slow: "was slow", record.SlowAgain: "was slow",
	record.Hung: "hung", record.Crowded: "failed", record.Failing: "failed", record.Retrying: "failed",
	record.Streaming: "sent its answers slowly", record.AfterLeaving: "was slow",
	record.FrozenAlone: "hung", record.Frozen: "hung", record.Cut: "cut its connections", record.Breaking: "cut some connections",
}
