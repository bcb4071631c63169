package report

import (
	"slices"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

const outsideTitle = "outside the windows"

// outsideSection counts the requests that the charts show and no window does. It has no groups if
// there were none.
func outsideSection(variants []result.Variant) section {
	type count = result.Count
	s := section{Title: outsideTitle}
	for _, counts := range align(pointers(variants), outsideCounts) {
		whole := func(n int) render.Cell { return render.Cell{Number: render.Number(float64(n))} }
		rows := []row{
			counts.row("good requests", func(c *count) render.Cell { return whole(c.Good) }),
			counts.row("shed · failed", func(c *count) render.Cell { return pair(whole(c.Shed), whole(c.Failed)) }),
		}
		if slices.ContainsFunc(counts.each, func(c *count) bool { return c != nil && c.Pending > 0 }) {
			rows = append(rows, counts.row("pending", func(c *count) render.Cell { return whole(c.Pending) }))
		}
		s.Groups = append(s.Groups, group{counts.name, rows})
	}
	return s
}

// outsideCounts has a total for each stream that had a request end outside every window.
func outsideCounts(v *result.Variant) ([]result.Count, func(result.Count) string) {
	var totals []result.Count
	for _, c := range v.Counts {
		if slices.ContainsFunc(v.Windows, func(w result.Window) bool { return w.From <= c.From && c.To <= w.To }) {
			continue
		}
		i := slices.IndexFunc(totals, func(total result.Count) bool { return total.Stream == c.Stream })
		if i < 0 {
			i, totals = len(totals), append(totals, result.Count{Stream: c.Stream})
		}
		totals[i].Good += c.Good
		totals[i].Shed += c.Shed
		totals[i].Pending += c.Pending
		totals[i].Failed += c.Failed
	}
	return totals, func(c result.Count) string { return c.Stream }
}
