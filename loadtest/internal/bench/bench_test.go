package bench

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/sheet"
	"headroom/loadtest/internal/stack/stacktest"
)

func TestMain(m *testing.M) { os.Exit(stacktest.Main(m)) }

// Whether the targets are met is for `make bench` to say, at full size.
func TestUnderLoadEveryPartMeasuresItsTargets(t *testing.T) {
	var out strings.Builder
	opts := Options{Lab: filepath.Join(stacktest.Programs(t), "lab"), Rounds: 1, Orders: 2000, Overdue: 100, Overload: 3 * time.Second}
	require.NoError(t, Run(t.Context(), opts, Parts, &sheet.Sheet{Out: &out}))
	assert.Equal(t, 16, strings.Count(out.String(), "(target "), out.String())
	assert.NotRegexp(t, `NaN|Inf|\b0/s`, out.String())
}

func TestARatioIsTheMedianOfPairsAfterTheFirst(t *testing.T) {
	var order string
	side := func(name string, rates ...float64) turn {
		return func(context.Context) (rate float64, _ error) {
			order, rate, rates = order+name, rates[0], rates[1:]
			return rate, nil
		}
	}
	var out strings.Builder
	b := bench{sheet: &sheet.Sheet{Out: &out}}
	require.NoError(t, b.compare(t.Context(), "reads", 0.8, 3, side("a", 999, 70, 150, 10), side("b", 1, 100, 200, 100)))
	assert.Equal(t, "abbaabba", order)
	assert.Contains(t, out.String(), "MISSED  reads: 70%")
	assert.Equal(t, 1, b.sheet.Missed)
}

func TestABenchmarkSaysWhenTheHostTookItsCPU(t *testing.T) {
	var out strings.Builder
	lines := &sheet.Sheet{Out: &out}
	noteStolen(lines, "read", 0.09)
	assert.Empty(t, out.String())
	noteStolen(lines, "read", 0.38)
	assert.Contains(t, out.String(), "during read, the host of this virtual machine gave 38%")
	assert.Zero(t, lines.Missed)
}
