package run_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/run"
)

func TestALowDescriptorLimitComesWithTheCommandThatRaisesIt(t *testing.T) {
	lab, err := labfile.Open("testdata/tiny")
	require.NoError(t, err)
	job, err := run.NewJob(lab, run.Choices{})
	require.NoError(t, err)

	// 91 checkouts of two, 16 reads, 16 summaries of four, 2 probes and the margin.
	require.NoError(t, job.CheckDescriptors(520))
	assert.ErrorContains(t, job.CheckDescriptors(519), "ulimit -n 520")
}
