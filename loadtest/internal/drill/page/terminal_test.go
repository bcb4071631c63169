package page

import (
	"strings"
	"testing"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/result/resulttest"
)

func TestADrillInTheTerminalIsPlainTextThatFits(t *testing.T) {
	var out strings.Builder
	require.NoError(t, Terminal(&out, resulttest.DrillWithEveryFault(), 60, false))
	assert.NotRegexp(t, "[\x1b\r\u202e]", out.String())
	for line := range strings.Lines(out.String()) {
		assert.LessOrEqual(t, text.StringWidth(strings.TrimSuffix(line, "\n")), 60, line)
	}
	assert.Regexp(t, `level off at 10, .* after 1.5 s.*buy \(POST /.* 10 of 10.*FROM orders.*Reads stop.*Go: A client with no limit. Fix: Add one.*shorttx.*lab run tx-scope.*It hung up.*too low.*FINDINGS. Checks: 7 found`,
		strings.Join(strings.Fields(out.String()), " "))
}

func TestNoFindingSaysWhatWasTested(t *testing.T) {
	d := resulttest.DrillWithEveryFault()
	d.Verdict, d.Findings, d.Dependencies[0].Name = "no_finding", nil, "payment"
	var out strings.Builder
	require.NoError(t, Terminal(&out, d, 0, false))
	assert.Contains(t, strings.Join(strings.Fields(out.String()), " "),
		"The drill tested payment (called by buy). It says nothing of other requests, dependencies or rates, and does not look for lost payments. NO FINDING. Checks: 0 found a fault, 1 held, 1 could not tell.")
}

func TestAReasonThatSeveralChecksShareIsGivenOnce(t *testing.T) {
	d := resulttest.DrillWithEveryFault()
	d.CannotTell = []result.DrillNote{{Check: "Limit", Dependency: "payment", Text: "It stopped."}, {Check: "Timeout", Dependency: "payment", Text: "It stopped."}}
	var out strings.Builder
	require.NoError(t, Terminal(&out, d, 0, false))
	assert.Contains(t, out.String(), "Limit, Timeout (payment): It stopped.")
}
