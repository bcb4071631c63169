package report

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

func TestATableSaysHowRequestsArriveOnlyIfSomeAreNotEven(t *testing.T) {
	arrivals := func(streams ...result.Stream) []render.Cell {
		measured := across[measuredStream]{name: "checkout"}
		for _, s := range streams {
			measured.each = append(measured.each, &measuredStream{Stream: s})
		}
		for _, r := range streamGroup(measured).Rows {
			if r.Label == "arrivals" {
				return r.Cells
			}
		}
		return nil
	}
	even, users := result.Stream{}, result.Stream{Users: 5}
	assert.Empty(t, arrivals(even, users))
	assert.Equal(t, []render.Cell{{Number: "even"}, {Number: "closed loop"}, {Number: "random"}}, arrivals(even, users, result.Stream{Arrivals: "random"}))
}
