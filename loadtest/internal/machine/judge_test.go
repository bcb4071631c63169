package machine

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

func window(from, to time.Duration) spec.Window {
	return spec.Window{From: from * time.Second, To: to * time.Second}
}

// outside is a minute of load, and 10 s before it, in which other programs take a share for one stretch.
func outside(share, from, to float64) (c result.Conditions) {
	for at := -10.0; at <= 60; at += 0.5 {
		c.CPU = append(c.CPU, result.CPUReading{At: at, Outside: share * max(0, min(at, to)-from)})
	}
	return c
}

func TestOtherProgramsDisturbOnlyAWindowThatTheyCanChange(t *testing.T) {
	for name, c := range map[string]struct {
		conditions result.Conditions
		window     spec.Window
		want       string
	}{
		"a quarter throughout":            {outside(0.25, -10, 60), window(5, 9), "other programs used 25% of the machine"},
		"a quarter that reads low":        {outside(0.21, -10, 60), window(5, 9), "21%"},
		"a sixth throughout":              {outside(1.0/6, -10, 60), window(5, 9), ""},
		"two of sixteen cores":            {outside(2.0/16, -10, 60), window(5, 9), ""},
		"in the window alone":             {outside(0.5, 5, 9), window(5, 9), "50%"},
		"a burst in a long window":        {outside(0.9, 20, 21), window(5, 55), "45%"},
		"a blink":                         {outside(0.6, 6, 6.5), window(5, 9), ""},
		"a burst that leaves a backlog":   {outside(0.8, 1, 4), window(8, 12), "80%"},
		"a mild one, long before":         {outside(0.3, 1, 4), window(20, 24), ""},
		"a long one, long before":         {outside(0.8, 1, 11), window(50, 54), "80%"},
		"while the stack started":         {outside(1, -10, 0), window(1, 5), ""},
		"after the window":                {outside(1, 9, 60), window(5, 9), ""},
		"a window in the first 2 seconds": {outside(0.5, -10, 60), window(0, 1), "50%"},
		"no readings":                     {result.Conditions{}, window(5, 9), ""},
		"stolen":                          {result.Conditions{CPU: []result.CPUReading{{}, {At: 10, Outside: 1, Stolen: 1}}}, window(5, 9), "gave 10% of its CPU time"},
		"at a container's limit":          {result.Conditions{CPU: []result.CPUReading{{}, {At: 10, Throttled: 4}}}, window(5, 9), "its CPU limit 40%"},
	} {
		d := Judge(c.conditions, c.window)
		assert.Equal(t, c.want == "", d.Against(false) == "", name)
		assert.Contains(t, d.Against(false), c.want, name)
		assert.Empty(t, d.Against(true), "%s: a figure that met its bound stands", name)
	}
}

// stalled takes pairs of a start and a length.
func stalled(program string, pairs ...float64) (c result.Conditions) {
	for i := 0; i < len(pairs); i += 2 {
		c.Stalls = append(c.Stalls, result.Stall{Program: program, At: pairs[i], Seconds: pairs[i+1]})
	}
	return c
}

func TestAStallDisturbsOnlyAWindowThatItCanChange(t *testing.T) {
	short, long := window(5, 9), window(5, 125)
	for name, c := range map[string]struct {
		window spec.Window
		stalls []float64
		want   string
	}{
		"jitter":                 {short, []float64{6, 0.07, 7, 0.07}, ""},
		"one in the window":      {short, []float64{6, 0.15}, "k6 stalled for 0.15 s"},
		"several short ones":     {short, []float64{6, 0.06, 7, 0.06, 8, 0.06}, "for 0.18 s"},
		"early in the warm-up":   {short, []float64{0.1, 0.3}, ""},
		"with a backlog to come": {short, []float64{3, 0.3}, "for 0.30 s"},
		"past the end":           {short, []float64{1, 20}, "for 20.00 s"},
		"before the load":        {short, []float64{-30, 20}, ""},
		"across its start":       {short, []float64{-1, 20}, "for 19.00 s"},
		"after the window":       {short, []float64{9, 20}, ""},
		"little of a long one":   {long, []float64{6, 1}, ""},
		"a hundredth of it":      {long, []float64{6, 1.2}, "for 1.20 s"},
	} {
		d := Judge(stalled("k6", c.stalls...), c.window)
		assert.Equal(t, c.want == "", d.Against(false) == "", name)
		assert.Contains(t, d.Against(false), c.want, name)
		assert.Equal(t, d.Against(false), d.Against(true), "%s: a stall can flatter a figure too", name)
	}
}

func TestAnErrorIsExcusedByALongStallOrAsATimeoutOnACrowdedMachine(t *testing.T) {
	other := errors.New("no such table")
	assert.Equal(t, "lab stalled for 0.50 s", Excuse(stalled("lab", -3, 0.5), other))
	assert.Contains(t, Excuse(outside(0.8, -10, -5), context.DeadlineExceeded), "80%")
	assert.Empty(t, Excuse(stalled("lab", -3, 0.4), other))
	assert.Empty(t, Excuse(stalled("lab", -3, 20), nil))
	assert.Empty(t, Excuse(outside(0.8, -10, 60), other))
	assert.Empty(t, Excuse(outside(0.1, -10, 60), context.DeadlineExceeded))
}
