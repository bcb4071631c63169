package chaos

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/sheet"
)

const recoveryTarget = 10 * time.Second

// Judge holds the report against the targets.
func (r Report) Judge(out *sheet.Sheet) {
	for _, fault := range slices.Sorted(maps.Keys(r.Recoveries)) {
		slowest := slices.Max(r.Recoveries[fault])
		out.Check(slowest <= recoveryTarget, "%s, %d times: slowest recovery %.1f s (target %v)", fault, len(r.Recoveries[fault]), slowest.Seconds(), recoveryTarget)
	}
	a, told := r.Audit, r.Answers
	out.Check(a.Pending == 0 && a.ViolationCount == 0, "%d paid orders, %d charges: %d pending, %d charged twice, %d charges with no order, %d breaches of the money and stock rules",
		a.Paid, a.Charges, a.Pending, a.ChargedTwice, a.Unmatched, a.ViolationCount)
	var statuses []string
	for _, status := range slices.Sorted(maps.Keys(told.ByStatus)) {
		if status != 0 {
			statuses = append(statuses, fmt.Sprintf("%d %s", told.ByStatus[status], http.StatusText(status)))
		}
	}
	out.Check(len(told.Untrue) == 0, "%d untrue answers among %s", len(told.Untrue), strings.Join(statuses, ", "))
	out.Note("%d requests got no answer; %d were answered 202 for a commit that was cut off and had not happened", told.ByStatus[0], told.Unconfirmed)
	if len(r.Recoveries[FaultTerminate]) > 0 {
		out.Check(len(told.Lost) == 0, "SIGTERM lost %d accepted checkouts, and broke %d other connections", len(told.Lost), told.Unaccepted)
	}
	if len(r.Recoveries[FaultClientsLeave]) > 0 {
		out.Check(r.LostConnections == 0, "clients that left cost %d pool connections", r.LostConnections)
	}
	breaches := slices.Concat(a.Violations, told.Untrue, told.Lost)
	for _, breach := range breaches[:min(len(breaches), 10)] {
		out.Note("%s", breach)
	}
	for trends := range slices.Chunk(r.Trends, len(trendFigures)) {
		flat, figures := true, []string{}
		for _, t := range trends {
			if t.Figure == Resident && t.Late == 0 { // as on macOS without cgo
				figures = append(figures, Resident+" not reported on this system")
				continue
			}
			flat = flat && (t.Flat() || t.Figure == Resident)
			figures = append(figures, fmt.Sprintf("%.0f to %.0f %s", t.Early, t.Late, t.Figure))
		}
		out.Check(flat, "%s stays flat: %s", trends[0].Service, strings.Join(figures, ", "))
	}
}
