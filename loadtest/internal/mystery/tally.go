package mystery

import (
	"time"

	"headroom/loadtest/internal/spec"
)

// A Tally counts the requests of one stream that have ended, and those of them that succeeded.
type Tally struct{ Ended, Good int }

// Goodput gives each stream's goodput by name, and their sum, from a tally for each over a length of time.
// More requests end than are sent while a backlog drains, so the share that succeeded is a second bound.
func Goodput(streams []spec.Stream, tallies map[int]Tally, length time.Duration) (each map[string]float64, all float64) {
	each = map[string]float64{}
	for n, s := range streams {
		if t := tallies[n]; t.Ended > 0 {
			each[s.Name] = min(float64(t.Good)/length.Seconds(), s.Rate*float64(t.Good)/float64(t.Ended))
			all += each[s.Name]
		}
	}
	return each, all
}
