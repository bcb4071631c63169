package evidence

import (
	"fmt"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// A Witness is a request that does not call the dependency, and how it fared while the calls were at their height.
type Witness struct {
	Request int
	// Name is in quotes, for a sentence.
	Name           string
	Sent, suffered int
	// failed is how many of those that suffered got a wrong answer.
	failed         int
	Typical, usual time.Duration
	// CallsAnother is true if it calls one of the other dependencies.
	CallsAnother bool
	// Outlasted is set if it was still well with a long queue behind the calls, so that it does not need what they
	// ran out of. It is the most requests that were open when it was.
	Outlasted int
	// Open is how many of the callers' requests were open meanwhile.
	Open int
	// strained is true if it was much slower than it is alone, whether or not it was so in the baseline too.
	strained bool
}

// stalledShare is much more than a bad moment of the machine can make suffer.
const stalledShare = 0.4

func (w *Witness) suffering() bool {
	return w != nil && w.suffered >= 2 && float64(w.suffered)/float64(w.Sent) >= stalledShare
}

// Stalled reports whether it suffered as soon as the calls levelled off.
func (w *Witness) Stalled() bool { return w.suffering() && w.Outlasted == 0 }

// StalledLater reports whether it suffered only when many more requests were waiting.
func (w *Witness) StalledLater() bool { return w.suffering() && w.Outlasted > 0 }

// Well reports whether it did not suffer.
func (w *Witness) Well() bool { return w != nil && !w.suffering() }

// String says how it fared.
func (w *Witness) String() string {
	switch {
	case w.Well():
		return fmt.Sprintf("%s answered in %s", w.Name, Spoken(w.Typical))
	case 2*w.failed > w.suffered:
		return fmt.Sprintf("%d of %d %s requests failed", w.failed, w.Sent, w.Name)
	}
	return fmt.Sprintf("%d of %d %s requests stalled or failed (median %s, against %s in the baseline)",
		w.suffered, w.Sent, w.Name, Spoken(w.Typical), Spoken(w.usual))
}

// AtFirst says how a witness that did not stall with the calls fared then.
func (w *Witness) AtFirst() string {
	if w.StalledLater() {
		return fmt.Sprintf("%s was still answered at once with %d requests open", w.Name, w.Outlasted)
	}
	return w.String()
}

// Apart reports whether a request goes to another port than the callers do, where other workers may serve it.
func (r *Round) Apart(request int) bool {
	return !slices.ContainsFunc(r.Callers, func(i int) bool { return r.Requests[i].Port == r.Requests[request].Port })
}

func (r *Round) witnesses() (other, health *Witness) {
	// weight ranks witnesses by how much they say about a pool.
	weight := func(w *Witness) int {
		switch {
		case w.Stalled() && !w.CallsAnother:
			return 3
		case w.Stalled():
			return 2
		case r.Requests[w.Request].UsesDatabase:
			return 1
		}
		return 0
	}
	for _, i := range r.Bystanders() {
		switch w := r.witness(i); {
		case w == nil || r.Apart(i):
		case r.Requests[i].Health:
			health = w
		case r.failsWithDependency(i):
		case other == nil || weight(w) > weight(other):
			other = w
		}
	}
	return other, health
}

func (r *Round) witness(request int) *Witness {
	all := r.ticks
	sentAt := func(ticks moments) []record.Exchange {
		return stats.Filter(r.Sent(r.During(), request), func(x record.Exchange) bool { return ticks.cover(x.Sent) && x.Failure != record.Expired })
	}
	// A queue takes time to build, so the later half of each phase's height counts, and then the harder of the two.
	var sent []record.Exchange
	for _, p := range []record.Phase{r.Slow, r.Hung} {
		ticks := moments(stats.Filter(all, p.Has))
		if later := sentAt(ticks[len(ticks)/2:]); len(later) >= 4 && stats.Share(later, r.Suffered) >= stats.Share(sent, r.Suffered) {
			sent = later
		}
	}
	if sent == nil {
		sent = sentAt(all)
	}
	if len(sent) < 2 {
		return nil
	}
	// A pool that is only just too small frees a connection now and then, and most requests get one. It shows
	// in those that were sent while no call was about to end.
	usual := r.Usual(request, r.Slow.From)
	lulls := stats.Filter(all, func(t record.Time) bool {
		return r.InFlight.ended.upTo(t+tick+usual.LateAfter()) == r.InFlight.ended.upTo(t)
	})
	if inLulls := sentAt(lulls); len(inLulls) >= 4 && stats.Share(inLulls, r.Suffered) >= 0.7 && stats.Share(sent, r.Suffered) < stalledShare {
		sent = inLulls
	}
	typical := stats.Median(stats.Each(sent, r.Waited))
	return &Witness{
		Request: request, Name: r.Named(request), CallsAnother: r.callsAnother(request), Outlasted: r.outlasted(sentAt(all), usual),
		Sent: len(sent), suffered: stats.Count(sent, r.Suffered), failed: stats.Count(sent, r.Wrong),
		Typical: typical, usual: usual.Typical, strained: r.Requests[request].Strained(typical) && r.Requests[request].Strained(usual.Typical),
		Open: stats.Median(stats.Each(sent, func(x record.Exchange) int { return r.Open.At(x.Sent) })),
	}
}

// Troubled returns those of the round's two phases in which a request that does not call the dependency suffered.
func (r *Round) Troubled() []record.Phase {
	return stats.Filter([]record.Phase{r.Slow, r.Hung}, func(p record.Phase) bool {
		one := *r
		one.ticks = stats.Filter(r.ticks, p.Has)
		other, health := one.witnesses()
		return other.suffering() || health.suffering()
	})
}

// outlasted looks for prompt answers while requests queued behind the calls. A request that needed the
// same thing would have had to wait its turn among them.
func (r *Round) outlasted(sent []record.Exchange, usual Answers) (most int) {
	behindQueue := stats.Filter(sent, func(x record.Exchange) bool { return r.queued(x.Sent) >= max(5, r.Busy()/4) })
	slices.SortStableFunc(behindQueue, func(a, b record.Exchange) int { return r.Open.At(a.Sent) - r.Open.At(b.Sent) })
	prompt := 0
	for n, x := range behindQueue {
		if r.Right(x) && r.Waited(x) <= max(usual.LateAfter()/3, 2*usual.p90) {
			if prompt++; prompt >= 3 && 10*prompt >= 7*(n+1) {
				most = r.Open.At(x.Sent)
			}
		}
	}
	return most
}

func (e *Evidence) callsAnother(request int) bool {
	return slices.ContainsFunc(e.Trials, func(t *record.Trial) bool { return t.Uses[request].Calls() })
}

// failsWithDependency catches a request that seemed unrelated only because a cache stood between.
func (e *Evidence) failsWithDependency(request int) bool {
	return slices.ContainsFunc(e.PhasesOf(record.Failing), func(p record.Phase) bool {
		return p.Recovered && stats.Share(e.Ended(p.Span, request), func(x record.Exchange) bool { return e.Wrong(x) && !e.Late(x) }) > 0.5
	})
}
