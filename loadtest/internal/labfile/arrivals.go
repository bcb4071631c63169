package labfile

import (
	"cmp"
	"slices"

	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/yamlfile"
)

// readArrivals reads how the requests of an open loop are spread over time.
func readArrivals(n *yamlfile.Value, s *spec.Stream) {
	s.Random = n.Get("arrivals").Choice(spec.Even, spec.Random) == spec.Random
	s.Seed = uint64(n.Get("seed").Whole(1, 1e9))
	s.RampTo = n.Get("ramp_to").Number(0.1, maxRate)
	if !s.Open() {
		n.Get("ramp_to").Fail("ramp_to needs a rate to start from; a closed loop adds its vus over the time given as ramp")
		if key := cmp.Or(n.Get("arrivals"), n.Get("seed")); key != nil {
			key.Fail("%s needs a rate; in a closed loop, each user sends after an answer", key.Key)
		}
	}
	if all := s.Expected(spec.Window{To: s.Until}); s.RampTo > 0 && all > spec.MostScheduled {
		n.Get("ramp_to").Fail("this ramp sends %.0f requests; the limit is %d", all, spec.MostScheduled)
	}
}

// checkArrivals fails a seed or a client's arrivals that would change nothing.
func checkArrivals(load, variants *yamlfile.Value, lab *spec.Lab, p *spec.Profile) {
	seeded := make([]bool, len(p.Plan.Streams))
	for i, v := range lab.Variants {
		streams := p.PlanFor(v, nil).Streams
		if !slices.ContainsFunc(streams, spec.Stream.Open) {
			variants.Items()[i].Get("client").Get("arrivals").Fail("arrivals needs a stream with a rate, or loop: open")
		}
		for j, s := range streams {
			seeded[j] = seeded[j] || s.Random
		}
	}
	for j, item := range load.Items() {
		if !seeded[j] {
			item.Get("seed").Fail("seed is for random arrivals, and no variant sends this stream at random; add arrivals: random, or remove seed")
		}
	}
}
