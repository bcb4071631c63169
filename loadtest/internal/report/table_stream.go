package report

import (
	"cmp"
	"slices"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

// A measuredStream is a stream in one window of one variant.
type measuredStream struct {
	result.Stream
	// crashed is true if a service died before the window ended.
	crashed bool
}

func measuredStreams(variants []result.Variant, windows across[result.Window], streams across[result.Stream]) across[measuredStream] {
	measured := across[measuredStream]{streams.name, make([]*measuredStream, len(variants))}
	for i, s := range streams.each {
		if s != nil {
			measured.each[i] = &measuredStream{*s, crashedBy(variants[i], *windows.each[i])}
		}
	}
	return measured
}

// crashedBy goes by the lack of any good answer where the time of a crash was not saved.
func crashedBy(v result.Variant, w result.Window) bool {
	if v.CrashedAt != nil {
		return *v.CrashedAt < w.To
	}
	return v.Crash != "" && !slices.ContainsFunc(w.Streams, func(s result.Stream) bool { return s.Goodput > 0 })
}

func active(s *result.Stream) bool { return s != nil && s.Offered+ended(s.Traffic) > 0 }

func ended(t result.Traffic) float64 { return t.Goodput + t.Shed + t.Pending + t.Failed }

// catchesUp reports whether the table would show more good answers than requests.
func catchesUp(t result.Traffic) bool {
	return t.Goodput > t.Offered && render.Rounded(t.Goodput) != render.Rounded(t.Offered)
}

func streamGroup(streams across[measuredStream]) group {
	type stream = measuredStream
	some := func(holds func(*stream) bool) bool {
		return slices.ContainsFunc(streams.each, func(s *stream) bool { return s != nil && holds(s) })
	}
	rows := []row{streams.keyRow("goodput of offered", goodputCell)}
	if some(func(s *stream) bool { return s.Arrivals != "" }) {
		rows = append(rows, streams.keyRow("arrivals", arrivalsCell))
	}
	if some(func(s *stream) bool { return s.PredictedGoodput != nil && s.Offered > 0 }) {
		rows = append(rows, streams.row("predicted goodput", func(s *stream) render.Cell {
			if s.PredictedGoodput == nil {
				return render.Cell{Number: render.Absent}
			}
			return rate(*s.PredictedGoodput)
		}))
	}
	rows = append(rows,
		streams.row("p50 · p95", func(s *stream) render.Cell {
			if s.crashed || s.P50MS == nil {
				return render.Cell{Number: render.Absent}
			}
			return pair(render.Duration(s.P50MS), render.Duration(s.P95MS))
		}),
		streams.keyRow("p99", tailCell),
		streams.row("shed · failed", func(s *stream) render.Cell { return pair(rate(s.Shed), rate(s.Failed)) }),
	)
	if some(func(s *stream) bool { return s.Pending > 0 }) {
		rows = append(rows, streams.row("pending", func(s *stream) render.Cell { return rate(s.Pending) }))
	}
	return group{streams.name, rows}
}

func arrivalsCell(s *measuredStream) render.Cell {
	if s.Users > 0 {
		return render.Cell{Number: "closed loop"}
	}
	return render.Cell{Number: cmp.Or(s.Arrivals, "even")}
}

func goodputCell(s *measuredStream) render.Cell {
	switch {
	case s.crashed:
		return render.Cell{Number: render.Rounded(s.Goodput), Rest: "/s (crashed)"}
	case s.Offered+ended(s.Traffic) == 0:
		return render.Cell{Number: "0", Rest: "/s (none ended)"}
	case catchesUp(s.Traffic):
		return render.Cell{Number: render.Rounded(s.Goodput), Rest: "/s (sent " + render.Rounded(s.Offered) + ")"}
	}
	return render.Cell{Number: render.Rounded(s.Goodput), Rest: " of " + render.Rounded(s.Offered) + "/s"}
}

// tailCell keeps a variant that fails quickly from looking like the fastest.
func tailCell(s *measuredStream) render.Cell {
	if s.crashed {
		return render.Cell{Number: render.Absent, Rest: " (crashed)"}
	}
	tail := render.Duration(s.P99MS)
	if s.P99MS != nil && s.Goodput == 0 {
		tail.Rest += " (0 good)"
	}
	return tail
}
