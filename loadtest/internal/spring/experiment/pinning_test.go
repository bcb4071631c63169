package experiment

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/spring"
	"headroom/services"
	"headroom/services/labkit/harness/procgroup"
)

func newGroup(t *testing.T) *procgroup.Group {
	group, err := procgroup.New()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, group.Close()) })
	return group
}

// Without this, a count of 0 on the new JDK could mean that nothing was recorded.
func TestJFRCountsAPinInsideTheLockAndNoOther(t *testing.T) {
	java, err := FindJDK(NewJDK)
	require.NoError(t, err)
	source, err := filepath.Abs("testdata/Pins.java")
	require.NoError(t, err)
	group, began := newGroup(t), time.Now()
	compile := exec.CommandContext(t.Context(), java.Program("javac"), "-d", ".", source)
	start := exec.CommandContext(t.Context(), java.Program("java"), recordPins("pins.jfr"), "-cp", ".", "shop.quotes.Pins")
	for _, cmd := range []*exec.Cmd{compile, start} {
		cmd.Dir = group.TempDir()
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}

	pins, err := readPins(t.Context(), group, java, filepath.Join(group.TempDir(), "pins.jfr"))
	require.NoError(t, err)
	require.Len(t, pins, 1)
	assert.WithinRange(t, pins[0], began, time.Now())

	_, err = readPins(t.Context(), group, java, filepath.Join(group.TempDir(), "missing.jfr"))
	assert.ErrorContains(t, err, "read JFR's recording")
}

func TestSynchronizedDoesNotPinOnTheNewJDK(t *testing.T) {
	group := newGroup(t)
	program, err := spring.Build(t.Context(), group, services.SpringShop())
	require.NoError(t, err)
	program.JDK, err = FindJDK(NewJDK)
	require.NoError(t, err)

	figures, err := measureQuotes(t.Context(), group, *program, pinVariants[1])
	require.NoError(t, err)
	assert.Zero(t, figures.Pins)
	assert.Zero(t, figures.Failed)
	assert.Greater(t, figures.CallsAtOnce, Carriers)
	assert.GreaterOrEqual(t, figures.Calls, enoughCalls)
}
