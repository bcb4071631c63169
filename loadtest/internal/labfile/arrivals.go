package labfile

import (
	"cmp"
	"slices"

	"headroom/loadtest/internal/spec"
)

// readArrivals reads how the requests of an open loop are spread over time.
func readArrivals(n *value, s *spec.Stream) {
	s.Random = n.get("arrivals").choice(spec.Even, spec.Random) == spec.Random
	s.Seed = uint64(n.get("seed").whole(1, 1e9))
	s.RampTo = n.get("ramp_to").number(0.1, maxRate)
	if !s.Open() {
		n.get("ramp_to").fail("ramp_to needs a rate to start from; a closed loop adds its vus over the time given as ramp")
		if key := cmp.Or(n.get("arrivals"), n.get("seed")); key != nil {
			key.fail("%s needs a rate; in a closed loop, each user sends after an answer", key.key)
		}
	}
	if all := s.Expected(spec.Window{To: s.Until}); s.RampTo > 0 && all > spec.MostScheduled {
		n.get("ramp_to").fail("this ramp sends %.0f requests; the limit is %d", all, spec.MostScheduled)
	}
}

// checkArrivals fails a seed or a client's arrivals that would change nothing.
func checkArrivals(load, variants *value, lab *spec.Lab, p *spec.Profile) {
	seeded := make([]bool, len(p.Plan.Streams))
	for i, v := range lab.Variants {
		streams := p.PlanFor(v, nil).Streams
		if !slices.ContainsFunc(streams, spec.Stream.Open) {
			variants.items()[i].get("client").get("arrivals").fail("arrivals needs a stream with a rate, or loop: open")
		}
		for j, s := range streams {
			seeded[j] = seeded[j] || s.Random
		}
	}
	for j, item := range load.items() {
		if !seeded[j] {
			item.get("seed").fail("seed is for random arrivals, and no variant sends this stream at random; add arrivals: random, or remove seed")
		}
	}
}
