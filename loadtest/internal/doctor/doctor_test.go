package doctor

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/stack"
)

func TestTheRealToolsAreFoundWithTheirVersions(t *testing.T) {
	findings, err := Run("postgresql", "k6")
	require.NoError(t, err)
	require.Len(t, findings, 2)
	for _, finding := range findings {
		assert.Equal(t, OK, finding.Status, finding.Detail)
		assert.Regexp(t, `^\d+\.\d+`, finding.Detail)
	}
}

func TestAnOldK6IsAProblemThatComesWithACommand(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "k6"), []byte("#!/bin/sh\necho 'k6 v0.45.1 (go1.20)'\n"), 0o700))
	t.Setenv("PATH", dir)

	finding := checkK6()

	assert.Equal(t, Problem, finding.Status)
	assert.Contains(t, finding.Detail, "found 0.45.1")
	assert.Equal(t, stack.K6Advice(), finding.Advice)
	assert.Regexp(t, `Install it with:\n.*k6`, finding.Advice)
}

func TestAWeakMachineGetsWarningsWithAdvice(t *testing.T) {
	for _, finding := range []Finding{judgeDescriptors(1024, "linux"), judgeMemory(1 << 29), judgeCPU(0.3, 8)} {
		assert.Equal(t, Warning, finding.Status, finding.Detail)
		assert.NotEmpty(t, finding.Advice)
	}
	for _, finding := range []Finding{judgeDescriptors(65536, "linux"), judgeMemory(8 << 30), judgeCPU(1.9, 2)} {
		assert.Equal(t, OK, finding.Status, finding.Detail)
	}
}

func TestAnUnknownCheckListsTheRealOnes(t *testing.T) {
	_, err := Run("postgres")
	assert.ErrorContains(t, err, "postgresql, k6")
}
