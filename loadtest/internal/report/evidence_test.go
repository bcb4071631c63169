package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/result/resulttest"
)

func TestThePageHasAllTheEvidenceAndTheTerminalItsStart(t *testing.T) {
	r := resulttest.Sample()
	r.Variants[0].Evidence = []result.Evidence{{Title: "Goroutines", Text: strings.Repeat("\tcharge.go:12\n", 20)}}

	out := printed(t, r, 80, false)
	assert.Contains(t, out, "one-tx: Goroutines\n    charge.go:12\n")
	assert.Equal(t, 8, strings.Count(out, "charge.go:12"))
	assert.Contains(t, out, "12 more lines")
	assert.Equal(t, 20, strings.Count(rendered(t, r, ""), "charge.go:12"))
}

func TestOnlyTheIntendedFailureRaisesNoAlarm(t *testing.T) {
	r := resulttest.Sample()
	r.Variants[0].Expected, r.Variants[0].Violations = "lost_money", slices.Repeat([]string{"charged twice"}, 20)
	r.Variants[1].Expected, r.Variants[1].Crash = "crash", "order died\n"+strings.Repeat("a log line\n", 20)
	for _, out := range []string{printed(t, r, 80, false), rendered(t, r, "")} {
		assert.Equal(t, 2, strings.Count(out, "as intended"))
		assert.Equal(t, 3, strings.Count(out, "charged twice"))
		assert.NotRegexp(t, `class="alarm"|Money rules broken|money rule was broken`, out)
	}

	r.Variants[1].Violations = []string{"stock is short"}
	assert.Contains(t, printed(t, r, 80, false), "Money rules broken\n- bigger-pool: stock is short")
}

func TestAStreamIsLeftOutOfAWindowOnlyIfSilentInEveryVariant(t *testing.T) {
	r := resulttest.Sample()
	for _, v := range r.Variants {
		v.Windows[0].Streams[1].Traffic = result.Traffic{}
	}
	assert.Equal(t, 1, strings.Count(printed(t, r, 120, false), "\nread "))

	r.Variants[2].Windows[0].Streams[1].Failed = 1
	assert.Equal(t, 2, strings.Count(printed(t, r, 120, false), "\nread "))
}
