package causes

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stats"
)

// A trial is the evidence on one dependency, with what every cause needs of it.
type trial struct {
	*evidence.Evidence
	rounds []round
	// ending says why the service was not well at the end, and is empty if it was.
	ending string
	// rejection says more, if that is because it turned the drill's requests away.
	rejection string
}

// A round is void, for that reason, if it shows nothing.
type round struct {
	*evidence.Round
	void string
}

func newTrial(e *evidence.Evidence) *trial {
	t := &trial{Evidence: e}
	last := e.Phases[len(e.Phases)-1]
	switch rejection, rejected := e.RejectionIn(last); {
	case e.Down():
		t.ending = fmt.Sprintf("The service went down when %s, and did not come back.", e.Doing(e.Deaths()[len(e.Deaths())-1].At))
	case rejected:
		t.ending, t.rejection = fmt.Sprintf("The drill stopped when the service kept answering %d.", rejection.Status), e.Explain(rejection)
	case !last.Recovered:
		t.ending = fmt.Sprintf("The service did not recover after %s.", e.Doing(last.To-1))
	}
	for i := range e.Rounds {
		r := e.Round(i)
		t.rounds = append(t.rounds, round{r, t.voids(r)})
	}
	return t
}

// stopped says why a phase is missing.
func (t *trial) stopped() string {
	if t.ending == "" && len(t.Deaths()) > 0 {
		return "The drill gave no more errors after the service had crashed. Mend that and drill again."
	}
	return cmp.Or(t.ending, "The drill did not get that far.")
}

func (t *trial) stallText(during record.Span) string {
	return fmt.Sprintf(result.DrillStalled+" for %s of a phase of %s. Run the drill again on a quieter machine, or with a lower rate.",
		spoken(t.Stalled(during)), spoken(during.Length()))
}

func (t *trial) voids(r *evidence.Round) string {
	last := t.Phases[len(t.Phases)-1]
	switch {
	case r.Slow.Length() == 0, t.rejection != "" && (last == r.Slow || last == r.Hung):
		return t.stopped()
	case t.Spoilt(r.Hung.Span):
		return t.stallText(r.Hung.Span)
	case r.Hung.Length() == 0 && !r.Pushed():
		return t.stopped()
	case r.Peak == 0:
		return fmt.Sprintf("No call stayed in flight while %s was slow or hung. If the service caches its answers, put {{fresh}} in a request.", t.Dependency)
	}
	return ""
}

// inEachRound gives the worst ruling of the rounds.
func inEachRound(rule func(round) ruling) func(*trial) ruling {
	return func(t *trial) ruling {
		return worst(stats.Each(t.rounds, func(r round) ruling {
			if r.void != "" {
				return notDecided("%s", r.void)
			}
			ruled := rule(r)
			// A rate that is too low for one rare call is no reason to fail a drill that tested another.
			if ruled.outcome == undecided && !r.Pushed() && slices.ContainsFunc(t.rounds, func(other round) bool { return other.void == "" && other.Pushed() }) {
				ruled.outcome = untested
			}
			return ruled
		}))
	}
}

// calls names the round's calls for a sentence.
func (r round) calls() string {
	if len(r.Rounds) == 1 {
		return "calls to " + r.Dependency
	}
	return fmt.Sprintf("calls to %s (%s)", r.Dependency, strings.Join(r.Routes, ", "))
}

// inFlight begins a sentence on the height.
func (r round) inFlight() string {
	return fmt.Sprintf("With %s to %s in flight", counted(r.Plateau, "call"), r.Dependency)
}

// levelledOff begins a sentence on a plateau.
func (r round) levelledOff() string {
	return fmt.Sprintf("The %s levelled off at %d, where the load asked for %d", r.calls(), r.Plateau, r.Demand)
}

// fillsAfter says at what latency the drill's rate keeps that many requests waiting.
func (r round) fillsAfter(requests int) string {
	rate := r.Rate(r.Callers)
	return fmt.Sprintf("At %s requests a second, that happens once %s takes %s.", render.Number(rate), r.Dependency, spoken(evidence.Seconds(float64(requests)/rate)))
}

// noConnectionLeft says what ran out, and when it does.
func (r round) noConnectionLeft() string {
	what := "no connection was left"
	if r.ServerFull(r.During()) {
		what = "PostgreSQL itself had no connection to spare"
	}
	return fmt.Sprintf("With %s in flight %s, and every request that needs the database waits. %s", counted(r.Plateau, "call"), what, r.fillsAfter(r.Busy()))
}

// tooLowARate is the ruling when the calls reached neither a limit nor limit_within.
func (r round) tooLowARate() ruling {
	text := fmt.Sprintf("The load put only %d %s in flight, too few to reach a limit or to pass the %d of limit_within.", r.Peak, r.calls(), r.LimitWithin)
	given := stats.Filter(r.Callers, func(i int) bool { return r.Requests[i].GivenRate })
	switch rate := r.Rate(r.Callers); {
	case len(r.Callers) == 0:
		return notDecided("%s Few requests call it. If the service caches its answers, put {{fresh}} in a request.", text)
	case len(given) == 0:
		return notTested("%s The service did not carry more than %s requests a second with ease. Lower limit_within to judge it at this load.", text, render.Number(rate))
	default:
		needed := 10 * math.Ceil(rate*1.3*float64(r.LimitWithin)/float64(r.Peak)/10)
		return notDecided("%s Raise the rate of %s from %g to %g a second, leave rate out, or lower limit_within.", text, r.Named(given...), rate, needed)
	}
}

// hiddenBy is the ruling when something else ran out before the calls could show more.
func (r round) hiddenBy() ruling {
	what := map[evidence.Bound]string{evidence.ByPool: "The connection pool", evidence.ByWorkers: "The workers"}[r.Bound]
	switch {
	case what == "":
		return r.unclear()
	case r.Bound == evidence.ByPool && r.ServerFull(r.During()):
		what = "PostgreSQL's connections"
	case r.Bound == evidence.ByWorkers && !r.Pool.Seen():
		what = "The workers or a connection pool"
	}
	return notTested("%s ran out with %s in flight, and one limit hides another. Mend that and drill again.", what, counted(r.Plateau, "call"))
}

// unclear is the ruling when the calls levelled off, and the drill cannot say at what.
func (r round) unclear() ruling {
	text := fmt.Sprintf("The %s levelled off at %d", r.calls(), r.Plateau)
	switch {
	case r.Sluggish():
		return notDecided("%s, and %s. It was about as slow with %s well, so a stall would not show. Lower the rate, or use a quieter machine.", text, cmp.Or(r.Health, r.Other), r.Dependency)
	case r.Bound == evidence.Unclear && r.Pool.InTransaction:
		return notTested("%s, perhaps at the transaction's locks or its pool. Mend that and drill again.", text)
	case r.Bound == evidence.Unclear && r.Pool.Matches:
		return notDecided("%s, which is also the number of database sessions. Add a request that reads the database without calling %s, to tell a limit from a full pool.", text, r.Dependency)
	case r.Bound == evidence.Unclear:
		return notDecided("%s, at a limit or because the whole service was stuck. Add health on the same port, or a request that does not call %s, to tell which.", text, r.Dependency)
	case r.Other.CallsAnother:
		return notDecided("%s and %s. That request calls another dependency, so the two may share one limit or one HTTP client's connections. Give each dependency its own.", text, r.Other)
	case !r.Pool.Seen():
		return notDecided("%s and %s, so something that they share ran out: a connection pool, a pool of threads or a lock. %s", text, r.Other, r.Pool.Unseen)
	case r.Database.Pooled:
		return notDecided("%s and %s, so something that they share ran out: the service's own connection pool, a pool of threads or a lock. "+
			"A pooler such as PgBouncer hides which. Connect the service and the drill straight to PostgreSQL to tell.", text, r.Other)
	case r.Health != nil:
		return notDecided("%s and %s, so something that they share ran out. That request was not seen to use the database, so look for a shared pool of threads or a lock.", text, r.Other)
	}
	return notDecided("%s and %s, so the pool or the workers ran out. Add health, with a route on the same port that calls nothing, to tell which.", text, r.Other)
}

// noCallers is the ruling when no request could be followed to a call.
func (t *trial) noCallers() ruling {
	return notDecided("No request called %s each time that it was sent alone. If the service caches its answers, put {{fresh}} in a request.", t.Dependency)
}

func (t *trial) tooManyCalls() ruling {
	return notTested("A request makes more different calls to %s than the drill tries. Those that it tried did not have the fault.", t.Dependency)
}

// some lists the first few of many.
func some(items []string) string {
	const few = 3
	if items = slices.Compact(items); len(items) > few {
		items = append(items[:few:few], counted(len(items)-few, "other"))
	}
	return evidence.Listed(items)
}

func (t *trial) everyRequest() (all []int) {
	for i := range t.Requests {
		all = append(all, i)
	}
	return all
}
