// Package drill runs `lab drill` on services whose faults are known: a Java shop, a Node shop, and
// our own order service.
//
// `make test` runs the cases that are marked always. `make test-drill` runs them all. With -artifacts,
// go test keeps each drill's file, result and report.
package drill

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stack/stacktest"
	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/localpg/pgtest"
	"headroom/services/labkit/harness/procgroup"
)

var all = flag.Bool("all", false, "run every case, and not only those marked always")

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// The longest that a drill of one dependency may take.
const promisedTime = 2 * time.Minute

// An expectation is the truth about a service.
type expectation struct {
	// causes are the faults that the drill must name.
	causes []string
	// secondary are faults that it also has, behind those. The drill may name them, and must not deny them.
	secondary []string
	// limit and timeout are what the drill must measure, unless they are zero.
	limit   int
	timeout time.Duration
}

func (want expectation) has(cause string) bool {
	return slices.Contains(want.causes, cause) || slices.Contains(want.secondary, cause)
}

// A subject is a running service, and the drill's file for it.
type subject struct {
	file, dependency string
	// secrets are the environment variables that the file uses.
	secrets map[string]string
}

// examine drills a new subject. A drill that a busy machine made inconclusive runs once more.
func examine(t *testing.T, want expectation, start func(*testing.T) subject) {
	t.Parallel()
	var stalled bool
	attempt := func(last bool) func(*testing.T) {
		return func(t *testing.T) {
			s := start(t)
			got, code := runDrill(t, s)
			for _, finding := range got.Findings {
				assert.True(t, want.has(finding.Cause), "%s is a wrong finding: %s", finding.Cause, finding.Evidence)
			}
			stalled = got.Verdict == "inconclusive" && strings.HasPrefix(got.Reason, result.DrillStalled)
			if !stalled || last {
				want.check(t, s, got, code)
			}
		}
	}
	if t.Run("first", attempt(false)) && stalled {
		t.Run("again", attempt(true))
	}
}

func (want expectation) check(t *testing.T, s subject, got result.Drill, code int) {
	var causes []string
	for _, finding := range got.Findings {
		if !slices.Contains(want.secondary, finding.Cause) {
			causes = append(causes, finding.Cause)
		}
		assert.Equal(t, s.dependency, finding.Dependency)
		assert.Regexp(t, `\d`, finding.Evidence, "evidence has figures")
		assert.NotEmpty(t, finding.Lab)
	}
	assert.ElementsMatch(t, want.causes, causes, "held: %v\ncannot tell: %v", got.Held, got.CannotTell)
	assert.Equal(t, min(len(want.causes), 1), code, "the exit code. %s", got.Reason)
	for _, held := range got.Held {
		assert.False(t, want.has(held.Cause), "%s is said to be absent: %s", held.Cause, held.Text)
	}

	require.Len(t, got.Dependencies, 1)
	measured := got.Dependencies[0]
	if want.limit > 0 && assert.NotNil(t, measured.Limit, "the limit. Cannot tell: %v", got.CannotTell) {
		assert.Equal(t, want.limit, *measured.Limit, "the limit")
	}
	if want.timeout > 0 && assert.NotNil(t, measured.TimeoutMS, "the timeout. Cannot tell: %v", got.CannotTell) {
		assert.InEpsilon(t, want.timeout.Milliseconds(), *measured.TimeoutMS, 0.15, "the timeout")
	}
}

func runDrill(t *testing.T, s subject) (got result.Drill, code int) {
	dir := t.ArtifactDir()
	file := filepath.Join(dir, "drill.yaml")
	require.NoError(t, os.WriteFile(file, []byte(s.file), 0o600))

	ctx, cancel := context.WithTimeout(t.Context(), 2*promisedTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, filepath.Join(stacktest.Programs(t), "lab"), "drill", file, "--json", "--out", dir)
	cmd.Env = os.Environ()
	for name, value := range s.secrets {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	began := time.Now()
	require.NoError(t, newGroup(t).Start(cmd))
	_ = cmd.Wait() // findings are an exit code of 1
	took, code := time.Since(began), cmd.ProcessState.ExitCode()

	require.NoError(t, os.WriteFile(filepath.Join(dir, "stdout.json"), stdout.Bytes(), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "stderr.txt"), stderr.Bytes(), 0o600))
	require.NoError(t, json.Unmarshal(stdout.Bytes(), &got), "exit code %d\n%s", code, &stderr)
	t.Logf("%s in %.0f s. %s", got.Verdict, took.Seconds(), got.Reason)
	assert.LessOrEqual(t, took, promisedTime)

	page, err := os.ReadFile(got.Report)
	require.NoError(t, err)
	for name, value := range s.secrets {
		assert.False(t, bytes.Contains(slices.Concat(stdout.Bytes(), stderr.Bytes(), page), []byte(value)), "%s was shown", name)
	}
	return got, code
}

func newGroup(t *testing.T) *procgroup.Group {
	group, err := procgroup.New()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, group.Close()) })
	return group
}

func reservePort(t *testing.T) int {
	reservation, err := freeport.Reserve(1)
	require.NoError(t, err)
	t.Cleanup(reservation.Release)
	return reservation.Ports[0]
}
