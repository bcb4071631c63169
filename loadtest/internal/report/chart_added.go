package report

import (
	"slices"
	"strings"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/render/chart"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// addedChart draws the requests of several streams as one. Where a second stream brings more users, the
// first alone would show a fall in goodput although the service does as much as before. It returns nil
// if name is no such chart, or if the run lacks one of the streams.
func addedChart(r *result.Result, name string) *chart.Chart {
	streams := spec.AddedStreams(name)
	if streams == nil || slices.ContainsFunc(streams, func(stream string) bool { return !charted(r, stream+": requests") }) {
		return nil
	}
	added := *r
	added.Variants = slices.Clone(r.Variants)
	for i, v := range added.Variants {
		v.Timeline, v.Windows = addSeries(v.Timeline, streams, name), slices.Clone(v.Windows)
		for j, w := range v.Windows {
			v.Windows[j].Streams = []result.Stream{{Name: strings.TrimSuffix(name, ": requests"), Users: addUsers(w.Streams, streams), Traffic: addRates(w.Streams, streams)}}
		}
		added.Variants[i] = v
	}
	return new(newChart(&added, name, lastSecond(r)))
}

func charted(r *result.Result, chart string) bool {
	return slices.ContainsFunc(r.Variants, func(v result.Variant) bool {
		return slices.ContainsFunc(v.Timeline, func(s result.Series) bool { return s.Chart == chart })
	})
}

func addSeries(timeline []result.Series, streams []string, chart string) (sums []result.Series) {
	for _, s := range timeline {
		if stream, ok := strings.CutSuffix(s.Chart, ": requests"); !ok || !slices.Contains(streams, stream) {
			continue
		}
		i := slices.IndexFunc(sums, func(sum result.Series) bool { return sum.Name == s.Name })
		if i < 0 {
			s.Chart, s.Values = chart, slices.Clone(s.Values)
			sums = append(sums, s)
			continue
		}
		for step, sum := range sums[i].Values {
			sums[i].Values[step] = nil
			if render.Finite(sum) && step < len(s.Values) && render.Finite(s.Values[step]) {
				sums[i].Values[step] = new(*sum + *s.Values[step])
			}
		}
	}
	return sums
}

// addUsers is 0 unless every one of the streams is a closed loop.
func addUsers(all []result.Stream, streams []string) (users int) {
	for _, s := range all {
		if !slices.Contains(streams, s.Name) {
			continue
		}
		if s.Users == 0 {
			return 0
		}
		users += s.Users
	}
	return users
}

func addRates(all []result.Stream, streams []string) (sum result.Traffic) {
	for _, s := range all {
		if slices.Contains(streams, s.Name) {
			sum.Offered += s.Offered
			sum.Goodput += s.Goodput
			sum.Shed += s.Shed
			sum.Pending += s.Pending
			sum.Failed += s.Failed
		}
	}
	return sum
}
