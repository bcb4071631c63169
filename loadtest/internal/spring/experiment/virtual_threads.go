package experiment

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spring"
	"headroom/loadtest/internal/stats"
	"headroom/services/labkit/harness/procgroup"
)

// CheckoutRate is enough to pass Tomcat's 200 threads within the shop's timeout of 3 s.
const CheckoutRate = 100

const (
	workersExhausted = "workers_exhausted"
	noLimit          = "no_limit"
)

// Drilled is a variant of VirtualThreads. Its figures are from the time in which payment hung.
type Drilled struct {
	Name        string   `json:"name"`
	JDK         int      `json:"jdk"`
	CallsAtOnce int      `json:"calls_at_once"`
	HealthP95   *float64 `json:"health_p95_ms"`
	// Shed is the share of the checkouts that got a 503.
	Shed     float64        `json:"shed_share"`
	Findings []string       `json:"findings"`
	Drill    *result.Drill  `json:"drill"`
	Record   *record.Record `json:"-"`
}

var threadVariants = []variant[Drilled]{
	{"platform-threads", "platform-threads,no-bulkhead", "With Tomcat's 200 threads, the drill finds workers_exhausted", findsNoWorkerLeft},
	{"virtual-threads", "no-bulkhead", "With virtual threads, the drill finds only no_limit", findsOnlyNoLimit},
	{"bulkhead", "", "With virtual threads and a bulkhead, the drill finds nothing", findsNothing},
}

// VirtualThreads gives the same drill to the shop with virtual threads off, on, and on with a bulkhead.
func VirtualThreads(ctx context.Context, progress func(line string)) (*Result[Drilled], error) {
	return run(ctx, "virtual-threads", threadVariants, progress, func(group *procgroup.Group, program spring.Program, v variant[Drilled]) (_ Drilled, err error) {
		shop, err := program.Open(ctx, group, spring.Options{Properties: []string{"spring.profiles.active=" + v.profiles}})
		if err != nil {
			return Drilled{}, err
		}
		defer func() { err = errors.Join(err, shop.Close()) }()
		drill, recorded, err := shop.Drill(ctx, spring.DrillOptions{BuyRate: CheckoutRate, LastRate: 5}, func(line string) { progress("  " + line) })
		if err != nil {
			return Drilled{}, err
		}
		figures := whileHung(recorded)
		figures.Name, figures.JDK, figures.Drill, figures.Record = v.name, program.JDK.Major, drill, recorded
		figures.Findings = append([]string{}, stats.Each(drill.Findings, func(f result.Finding) string { return f.Cause })...)
		return figures, nil
	})
}

// whileHung reads the last such phase, since a repeat replaces the one before it.
func whileHung(r *record.Record) Drilled {
	trial := r.Trials[0]
	var hung record.Span
	for _, phase := range trial.Phases {
		if phase.Kind == record.Hung {
			hung = phase.Span
		}
	}
	health := slices.IndexFunc(r.Requests, func(request record.Request) bool { return request.Health })
	return Drilled{
		CallsAtOnce: mostAtOnce(trial.Calls, hung),
		HealthP95:   p95(sent(r.Exchanges, health, hung)),
		Shed:        stats.Share(sent(r.Exchanges, 0, hung), func(x record.Exchange) bool { return x.Status == http.StatusServiceUnavailable }),
	}
}

func findsNoWorkerLeft(d Drilled) (result.Verdict, string) {
	return finds(d.Drill, workersExhausted)
}

func findsOnlyNoLimit(d Drilled) (result.Verdict, string) {
	if verdict, reason := findsNoOther(d.Drill, noLimit); verdict != result.Confirmed {
		return verdict, reason
	}
	return finds(d.Drill, noLimit)
}

// findsNothing needs both checks to have held. A drill that never reached the limit finds nothing too.
func findsNothing(d Drilled) (result.Verdict, string) {
	if verdict, reason := findsNoOther(d.Drill, ""); verdict != result.Confirmed {
		return verdict, reason
	}
	for _, cause := range []string{workersExhausted, noLimit} {
		if _, held := noteOn(d.Drill.Held, cause); !held {
			return cannotTell(d.Drill, cause)
		}
	}
	return result.Confirmed, ""
}

func finds(d *result.Drill, cause string) (result.Verdict, string) {
	if slices.ContainsFunc(d.Findings, func(f result.Finding) bool { return f.Cause == cause }) {
		return result.Confirmed, ""
	}
	if text, held := noteOn(d.Held, cause); held {
		return result.Refuted, "The check for " + cause + " held. " + text
	}
	return cannotTell(d, cause)
}

func findsNoOther(d *result.Drill, expected string) (result.Verdict, string) {
	for _, finding := range d.Findings {
		if finding.Cause != expected {
			return result.Refuted, "The drill found " + finding.Cause + ". " + finding.Evidence
		}
	}
	for _, note := range d.CannotTell {
		if note.Inconclusive {
			return cannotTell(d, note.Cause)
		}
	}
	return result.Confirmed, ""
}

func cannotTell(d *result.Drill, cause string) (result.Verdict, string) {
	text, _ := noteOn(d.CannotTell, cause)
	return result.Inconclusive, "The drill could not decide on " + cause + ". " + text
}

func noteOn(notes []result.DrillNote, cause string) (text string, ok bool) {
	for _, note := range notes {
		if note.Cause == cause {
			return note.Text, true
		}
	}
	return "", false
}
