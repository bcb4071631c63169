package run

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/figures"
	"headroom/loadtest/internal/labfile"
)

func TestAMissIsFlaggedUnlessAStallExplainsIt(t *testing.T) {
	lab, err := labfile.Open("testdata/triplets.yaml")
	require.NoError(t, err)
	job, err := NewJob(lab, Choices{})
	require.NoError(t, err)
	plan := job.plan(lab.Variants[0])
	unanswered := &trial{job: job, variant: lab.Variants[0], plan: plan, recording: figures.NewRecording(plan)}

	v := unanswered.summary()
	misses := unanswered.misses(v)
	require.Len(t, misses, 1)
	assert.InDelta(t, 20, misses[0].Predicted, 0.01)
	assert.Contains(t, misses[0].LeavesOut, "CPU time")

	v.Stall = "k6 stalled"
	assert.Empty(t, unanswered.misses(v))
}
