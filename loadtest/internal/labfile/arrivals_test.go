package labfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAVariantCanChangeHowASeededStreamArrives(t *testing.T) {
	lab, err := open(t, strings.NewReplacer(
		"rate: 100", "rate: 100, ramp_to: 200, seed: 7", "role: fixed", "role: fixed, client: {arrivals: random}").Replace(sample))
	require.NoError(t, err)
	before, after := lab.Short.PlanFor(lab.Variants[0], nil).Streams[0], lab.Short.PlanFor(lab.Variants[1], nil).Streams[0]
	assert.Equal(t, "ramp 100 to 200/s", before.Arrivals())
	assert.Equal(t, "random, ramp 100 to 200/s", after.Arrivals())
	assert.EqualValues(t, 7, after.Seed)
}

func TestAMistakeInArrivalsOrInATailIsNamedWithItsLine(t *testing.T) {
	const closed, tail = "vus: 5, think: 1s", "order.pool.size: 10"
	for _, c := range []struct {
		edits      []string
		line, want string
	}{
		{[]string{"rate: 100", "rate: 100, arrivals: randon"}, "7", `did you mean "random"`},
		{[]string{"rate: 100", "rate: 100, seed: 2"}, "7", "seed is for random arrivals"},
		{[]string{"rate: 100", "rate: 100, arrivals: random, seed: 1.5"}, "7", "whole number"},
		{[]string{"rate: 100", "rate: 100, ramp_to: 0"}, "7", "from 0.1 to 5000"},
		{[]string{"rate: 100", "rate: 100, ramp: 2s"}, "7", "give ramp_to"},
		{[]string{"rate: 100", "rate: 100, arrivals: random, from: 1h"}, "7", "from must be"},
		{[]string{"rate: 100", closed + ", ramp_to: 9"}, "7", "ramp_to needs a rate"},
		{[]string{"rate: 100", closed + ", arrivals: random"}, "7", "arrivals needs a rate"},
		{[]string{"rate: 100", closed, "role: fixed", "role: fixed, client: {arrivals: random}"}, "15", "needs a stream with a rate"},
		{[]string{"2s}\nfaults", "2s}\n  - {name: b, request: read, rate: 1, ramp_to: 4950, deadline: 1s}\nfaults"}, "8", "add up to 5050"},
		{[]string{"rate: 100, deadline: 2s", "rate: 1, ramp_to: 5000, deadline: 9s"}, "7", "VUs"},
		{[]string{"rate: 100", "rate: 100, ramp_to: 2000", "duration: 10s", "duration: 10m"}, "7", "sends 630000 requests"},
		{[]string{tail, "payment.latency_p99: 100ms"}, "5", "payment.latency_p99 (100ms) is below the median, payment.latency (200ms)"},
		{[]string{"order.pool.size: 12", "crm.latency_p99: 5ms"}, "14", "below the median, crm.latency (20ms)"},
		{[]string{tail, "crm.latency: 0s, crm.latency_p99: 1s"}, "5", "a tail needs a median"},
		{[]string{tail, "payment.latency_p99: 500ms"}, "9", "from 5s on, payment.latency_p99 (500ms) is below"},
		{[]string{tail, "payment.latency_p99: 700ms"}, "23", "in the full profile"},
	} {
		_, err := open(t, strings.NewReplacer(c.edits...).Replace(sample))
		assert.ErrorContains(t, err, fileName+":"+c.line+": ", c.edits)
		assert.ErrorContains(t, err, c.want, c.edits)
	}
	_, err := open(t, strings.Replace(sample, tail, "payment.latency_p99: 2s", 1))
	assert.NoError(t, err)
}
