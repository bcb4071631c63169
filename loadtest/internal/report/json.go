package report

import (
	"encoding/json"
	"io"
	"slices"

	"headroom/loadtest/internal/result"
)

// JSON writes a result as one line, without the timelines, counts, observations and conditions that a saved result has.
func JSON(w io.Writer, r *result.Result) error {
	short := *r
	short.Variants = slices.Clone(r.Variants)
	for i := range short.Variants {
		v := &short.Variants[i]
		v.Timeline, v.Counts, v.Observation, v.Conditions = nil, nil, nil, result.Conditions{}
	}
	return json.NewEncoder(w).Encode(short)
}
