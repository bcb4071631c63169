package labfile

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/spec"
)

const sampleFault = "{at: 5s, set: {payment.latency: 600ms}}"

func TestAVariantsFaultsJoinTheLabsAndHaveFigures(t *testing.T) {
	lab, err := open(t, strings.NewReplacer(
		"role: fixed", `role: fixed, faults: [{at: 1s, name: job, sql: "-- why\nSELECT 'a  b'", lock_timeout: 50ms, retry_every: 1s}]`,
		"before.checkout.shed", "after.job.finished").Replace(sample))
	require.NoError(t, err)
	assert.Len(t, lab.Short.PlanFor(lab.Variants[0], nil).Faults, 1)
	faults := lab.Full.PlanFor(lab.Variants[1], nil).Faults
	require.Len(t, faults, 2)
	assert.Equal(t, &spec.Session{Name: "job", SQL: "-- why\nSELECT 'a  b'", LockTimeout: 50 * time.Millisecond, RetryEvery: time.Second}, faults[0].Session)
	assert.Equal(t, "50ms", lab.Variants[1].Differences()["job.lock_timeout"])
}

func TestASettingGoesBackToTheVariantsValueWhenItsFaultEnds(t *testing.T) {
	lab, err := open(t, strings.Replace(sample, sampleFault, "{at: 5s, for: 2s, set: {order.pool.size: 1}}", 1))
	require.NoError(t, err)
	for second, want := range map[time.Duration]string{4: "12", 5: "1", 6: "1", 7: "12"} {
		assert.Equal(t, want, lab.Short.PlanFor(lab.Variants[0], nil).SettingsAt(second * time.Second)["order.pool.size"])
	}
}

func TestAMistakeInAFaultIsNamedWithItsLine(t *testing.T) {
	const outage = "{at: 2s, for: 3s, stop: postgres}\n  - "
	for _, c := range []struct{ fault, variant, line, want string }{
		{"{at: 5s, for: 6s, set: {payment.latency: 1s}}", "", "9", "would end at 11s"},
		{"{at: 5s, for: 1s}", "", "9", "must set something"},
		{"{at: 5s, stop: postgres}", "", "9", "stop needs for"},
		{"{at: 5s, for: 1s, stop: order}", "", "9", "only postgres"},
		{"{at: 5s, for: 1s, stop: postgres, kill: order}", "", "9", "not both"},
		{"{at: 5s, for: 1s, kill: order}", "", "9", "cannot have for"},
		{"{at: 5s, kill: postgress}", "", "9", `did you mean "postgres"`},
		{"{at: 5s, sql: SELECT 1}", "", "9", "needs a name"},
		{"{at: 5s, name: a, sql: ''}", "", "9", "needs a value"},
		{"{at: 5s, name: a, sql: [SELECT 1]}", "", "9", "a single value"},
		{"{at: 5s, name: order, sql: SELECT 1}", "", "9", "already in use"},
		{"{at: 5s, name: checkout, sql: SELECT 1}", "", "9", "already in use"},
		{"{at: 5s, name: a, sql: SELECT 1, kill: order}", "", "9", "cannot go with sql"},
		{"{at: 5s, name: a, sql: SELECT 1, retry_every: 1s}", "", "9", "needs lock_timeout"},
		{"{at: 5s, kill: order, lock_timeout: 1s}", "", "9", "goes with sql"},
		{outage + "{at: 4s, kill: order}", "", "10", "has down until 5s"},
		{outage + "{at: 4s, kill: postgres}", "", "10", "has down until 5s"},
		{outage + "{at: 3s, name: a, sql: SELECT 1}", "", "10", "has down until 5s"},
		{"{at: 4s, kill: postgres}", "faults: [{at: 2s, for: 3s, stop: postgres}]", "15", "has down until 5s"},
		{"{at: 5s, name: a, sql: SELECT 1}", "faults: [{at: 1s, name: a, sql: SELECT 1}]", "15", "already in use"},
		{"{at: 5s, name: a, sql: SELECT 1}", "max_connections: 50", "15", "cannot go with an sql fault"},
		{sampleFault, "faults: [{at: 10s, kill: order}]", "15", "at must be"},
	} {
		_, err := open(t, strings.NewReplacer(sampleFault, c.fault, "role: fixed", strings.TrimSuffix("role: fixed, "+c.variant, ", ")).Replace(sample))
		require.ErrorContains(t, err, "lab.yaml:"+c.line+": ", c.fault)
		assert.ErrorContains(t, err, c.want)
	}
}
