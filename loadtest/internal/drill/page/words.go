package page

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stats"
)

// summary follows the verdict. It counts, and says how far the counts reach.
func summary(d *result.Drill) string {
	text := fmt.Sprintf("Checks: %d found a fault, %d held, %d could not tell.", len(d.Findings), len(d.Held), len(d.CannotTell))
	if n := len(d.Accepted); n > 0 {
		text += fmt.Sprintf(" The file accepts %d more that found one.", n)
	}
	if d.Reason != "" {
		text = d.Reason + " " + text
	}
	if d.BehindSeconds >= 1 {
		text += fmt.Sprintf(" The drill was behind its schedule for %s s of %s.", render.Rounded(d.BehindSeconds), render.Rounded(d.Seconds))
	}
	return text
}

// scope says what the result does not cover.
func scope(d *result.Drill) string {
	if len(d.Dependencies) == 0 {
		return "No dependency was tested."
	}
	tested := stats.Each(d.Dependencies, func(dependency result.DrillDependency) string {
		if len(dependency.UsedBy) == 0 {
			return dependency.Name
		}
		return dependency.Name + " (called by " + strings.Join(dependency.UsedBy, ", ") + ")"
	})
	return fmt.Sprintf("The drill tested %s. It says nothing of other requests, dependencies or rates, and does not look for %s.",
		strings.Join(tested, "; "), strings.Join(d.NotLookedFor, ", "))
}

// measured has a paragraph for each dependency of which something was.
func measured(d *result.Drill) []string {
	all := append([]string{measuredAtDatabase(d.Database)}, stats.Each(d.Dependencies, measuredAt)...)
	return stats.Filter(all, func(text string) bool { return text != "" })
}

func measuredAtDatabase(d *result.DrillDatabase) string {
	if d == nil {
		return ""
	}
	users := stats.Filter(d.Requests, func(use result.DrillDatabaseUse) bool { return use.RoundTrips > 0 })
	text := "Measured at the database: "
	if d.PoolSize != nil {
		text += fmt.Sprintf("the pool's size is %d. ", *d.PoolSize)
	}
	if d.WaitMS != nil {
		text += "A request waits " + render.Duration(d.WaitMS).String() + " for a connection. "
	}
	text += "Round trips of a request that is sent alone, with pings, BEGIN and COMMIT: " +
		strings.Join(stats.Each(users, func(use result.DrillDatabaseUse) string { return fmt.Sprint(use.Name, " ", use.RoundTrips) }), ", ") + "."
	if d.PoolSize == nil || len(users) == 0 {
		return text
	}
	heaviest := slices.MaxFunc(users, func(a, b result.DrillDatabaseUse) int { return cmp.Compare(a.HoldMS, b.HoldMS) })
	if heaviest.FullAtRate != nil {
		text += fmt.Sprintf(" %s keeps a connection for %s, so the pool is full at %s of those a second, if nothing else runs out first.",
			strconv.Quote(heaviest.Name), render.Duration(&heaviest.HoldMS), render.Rounded(*heaviest.FullAtRate))
	}
	if d.FullAtLatencyMS != nil {
		text += fmt.Sprintf(" At the drill's %s requests a second, it is full once a round trip takes %s.", render.Rounded(d.Rate), render.Duration(d.FullAtLatencyMS))
	}
	return text
}

// measuredAt gives the limit and the timeout that were seen at a dependency, or "" if neither was.
func measuredAt(d result.DrillDependency) string {
	var seen []string
	if d.Limit != nil {
		seen = append(seen, fmt.Sprintf("calls in flight level off at %d", *d.Limit))
	}
	if d.TimeoutMS != nil {
		seen = append(seen, "the service hangs up after "+render.Duration(d.TimeoutMS).String())
	}
	if len(seen) == 0 {
		return ""
	}
	return "Measured at " + d.Name + ": " + strings.Join(seen, ", and ") + "."
}

// routes gives the method and the path of some requests, as in: buy (POST /orders).
func routes(d *result.Drill, names []string) string {
	named := stats.Filter(d.Requests, func(r result.DrillRequest) bool { return slices.Contains(names, r.Name) })
	return strings.Join(stats.Each(named, func(r result.DrillRequest) string { return fmt.Sprintf("%s (%s %s)", r.Name, r.Method, r.Path) }), ", ")
}

// suspect is one line on one stack.
func suspect(s result.Suspect) string { return fmt.Sprintf("%s. Fix: %s.", s.Look, s.Fix) }

// merged joins the checks of a dependency that have the same reason.
func merged(notes []result.DrillNote) (all []result.DrillNote) {
	for _, n := range notes {
		if i := slices.IndexFunc(all, func(m result.DrillNote) bool { return m.Dependency == n.Dependency && m.Text == n.Text }); i >= 0 {
			all[i].Check += ", " + n.Check
		} else {
			all = append(all, n)
		}
	}
	return all
}
