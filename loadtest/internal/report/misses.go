package report

import (
	"fmt"
	"slices"
	"strings"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

// misses lists the predictions that missed, and after them what the model leaves out.
func misses(r *result.Result) []string {
	var items, omissions []string
	for _, m := range r.PredictionMisses {
		items = append(items, missed(m))
		omission := "The model leaves out " + strings.Join(m.LeavesOut, "; ") + "."
		if !slices.Contains(omissions, omission) {
			omissions = append(omissions, omission)
		}
	}
	return append(items, omissions...)
}

func missed(m result.Miss) string {
	return fmt.Sprintf("%s, %s in window %s: predicted %s/s, measured %s/s", m.Variant, m.Stream, m.Window, render.Number(m.Predicted), render.Number(m.Measured))
}
