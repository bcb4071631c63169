package drill

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/drill/causes"
	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stats"
)

const msec, sec = time.Millisecond, time.Second

func causesOf(notes []result.DrillNote) []string {
	return stats.Each(notes, func(n result.DrillNote) string { return n.Cause })
}

func TestAReadIsNotTakenToMakeTheCallsOfATimerOrAQueue(t *testing.T) {
	for _, m := range []model{
		{limit: 20, timeout: sec, pollsEvery: 300 * msec, reading: 400 * msec},
		{limit: 8, limitWait: time.Hour, timeout: sec, callsLater: true, reading: 20 * msec},
	} {
		r := m.record(t)
		assert.Len(t, r.Trials[0].Uses[0].Steps, 1)
		assert.Zero(t, r.Trials[0].Uses[1])
		assert.Equal(t, m.limit, evidence.Of(r, r.Trials[0]).Round(0).Plateau)
		assert.NotContains(t, fmt.Sprint(causes.Judge(r, nil).Held), "The service retries")
	}
}

func TestASenderThatFallsBehindNeverMakesAServiceSound(t *testing.T) {
	r := model{limit: 20, timeout: sec}.record(t)
	for _, p := range r.Trials[0].Phases {
		if p.Kind == record.Baseline || p.Kind == record.Hung {
			r.Stalls = []record.Span{p.Span}
			found := causes.Judge(r, nil)
			assert.Equal(t, "inconclusive", found.Verdict, p.Kind)
			assert.Contains(t, found.Reason, result.DrillStalled)
		}
	}
}

func TestAnAcceptedFindingIsListedAndOneThatIsGoneIsReported(t *testing.T) {
	found := causes.Judge(model{timeout: 2 * sec}.record(t), []file.Accepted{
		{Cause: "no_limit", Dependency: "payment", Reason: "the vendor's code"}, {Cause: "no_timeout", Dependency: "payment", Reason: "soon"},
	})
	assert.Equal(t, "no_finding", found.Verdict)
	assert.Empty(t, found.Findings)
	require.Len(t, found.Accepted, 1)
	assert.Equal(t, "the vendor's code", found.Accepted[0].Reason)
	require.Len(t, found.NotFound, 1)
	assert.Contains(t, found.NotFound[0].Text, "no_timeout, but it no longer occurs")
}

func TestASavedRecordGetsTheSameVerdict(t *testing.T) {
	r := model{inTransaction: true, retries: 1}.record(t)
	var saved bytes.Buffer
	require.NoError(t, r.Write(&saved))
	read, err := record.Read(&saved)
	require.NoError(t, err)
	before, after := causes.Judge(r, nil), causes.Judge(read, nil)
	require.Len(t, after.Findings, 3)
	assert.Equal(t, causesOf(before.Held), causesOf(after.Held))
	assert.Equal(t, before.Findings[0].Queries, after.Findings[0].Queries)
	assert.Len(t, read.Exchanges, len(r.Exchanges))
}
