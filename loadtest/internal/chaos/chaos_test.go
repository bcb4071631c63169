package chaos

import (
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/sheet"
	"headroom/loadtest/internal/stack"
	"headroom/loadtest/internal/stack/stacktest"
)

func runChaos(t *testing.T, reference bool, faults []string, settings map[string]string) Report {
	t.Helper()
	report, err := Run(t.Context(), Options{
		ScratchOptions: stack.ScratchOptions{Programs: stacktest.Programs(t), Reference: reference},
		Seed:           1, Rate: 40, Faults: faults, Settings: settings,
		OnRecovery: func(fault string, took time.Duration) { t.Log(fault, took) },
	})
	require.NoError(t, err)
	return report
}

func TestTwoReplicasOfTheReferenceKeepTheBooksAndTheirWordThroughEveryFault(t *testing.T) {
	report := runChaos(t, true, Schedule(1, 3, 1), nil)
	assert.Len(t, report.Recoveries, 8)
	assert.Positive(t, report.Audit.Paid)
	assert.Positive(t, report.Answers.ByStatus[202], "the faults left some outcomes in doubt")
	assert.Zero(t, report.Audit.Pending)
	assert.Empty(t, report.Audit.Violations)
	assert.Empty(t, report.Answers.Untrue)
	assert.Empty(t, report.Answers.Lost)
	assert.Zero(t, report.LostConnections)
}

func TestTheLabsOrderKeepsThemWhileItsSettingsChange(t *testing.T) {
	report := runChaos(t, false, []string{FaultFlipSettings}, nil)
	assert.Positive(t, report.Audit.Paid)
	assert.Zero(t, report.Audit.Pending)
	assert.Empty(t, report.Audit.Violations)
	assert.Empty(t, report.Answers.Untrue)
}

func TestBrokenVariantsAreCaught(t *testing.T) {
	report := runChaos(t, false, []string{FaultLoseReplies, FaultClientsLeave}, map[string]string{
		"order.checkout.mode": "retry_unkeyed", "order.pool.interrupt_on_cancel": "true",
	})
	assert.Positive(t, report.Audit.ChargedTwice)
	assert.Positive(t, report.LostConnections)
	lines := sheet.Sheet{Out: io.Discard}
	report.Judge(&lines)
	assert.GreaterOrEqual(t, lines.Missed, 2)
}

func TestASeedFixesTheSchedule(t *testing.T) {
	assert.Equal(t, Schedule(7, 100, 5), Schedule(7, 100, 5))
	assert.NotEqual(t, Schedule(7, 100, 5), Schedule(8, 100, 5))
}

func TestEachKindOfUntruthIsCaught(t *testing.T) {
	paid := order{101, "paid", 299}
	for name, c := range map[string]struct {
		answers      []answer
		untrue, lost int
	}{
		"paid, and it is":         {answers: []answer{{status: 201, order: paid}}},
		"pending, and then paid":  {answers: []answer{{status: 202, order: order{101, "pending", 299}}}},
		"shed, and then repeated": {answers: []answer{{status: 503}, {status: 201, order: paid}}},
		"killed":                  {answers: []answer{{during: FaultKill}}},
		"shed, yet written":       {answers: []answer{{status: 503}}, untrue: 1},
		"cancelled, yet paid":     {answers: []answer{{status: 409, order: order{101, "cancelled", 299}}}, untrue: 1},
		"another order":           {answers: []answer{{status: 201, order: order{102, "paid", 299}}}, untrue: 1},
		"another total":           {answers: []answer{{status: 202, order: order{101, "pending", 1}}}, untrue: 1},
		"pending, and gone":       {answers: []answer{{status: 202, during: FaultKill, order: order{99, "pending", 299}}}, untrue: 1},
		"hung":                    {answers: []answer{{hung: true, during: FaultKill}}, untrue: 1},
		"dropped with no excuse":  {answers: []answer{{during: FaultFlipSettings}}, untrue: 1},
		"an error":                {answers: []answer{{status: 500}}, untrue: 1},
		"dropped by SIGTERM":      {answers: []answer{{during: FaultTerminate}}, lost: 1},
	} {
		for i := range c.answers {
			c.answers[i].key = "key"
		}
		found := compare(c.answers, map[string]order{"key": paid})
		assert.Len(t, found.Untrue, c.untrue, name)
		assert.Len(t, found.Lost, c.lost, name)
	}
}

func TestATrendIsFlatWithinATenth(t *testing.T) {
	assert.True(t, Trend{Early: 100, Late: 110}.Flat())
	assert.False(t, Trend{Early: 100, Late: 120}.Flat())
}
