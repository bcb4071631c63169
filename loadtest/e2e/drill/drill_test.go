// Package drill runs `lab drill` on services whose faults are known: shops in Node, Python and Spring Boot, and our own
// order service. Each case is a row of cases.
//
// `make test` judges every case from its record in testdata/records, and runs those that are marked live.
// `make test-drill` runs them all live, or those that match CASES, and with RECORD=1 saves the record of each
// that passes. With -artifacts, go test keeps each drill's file, record, result and report.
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

var (
	all  = flag.Bool("all", false, "run every case live, and not only those that are marked so")
	save = flag.Bool("record", false, "save the record of each live case that passes")
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// A drillCase is a service, and the truth about it.
type drillCase struct {
	name    string
	service interface{ start(*testing.T) subject }
	want    want
}

// A subject is a running service, and the drill's file for it.
type subject struct {
	file string
	// secrets are the environment variables that the file uses.
	secrets map[string]string
}

func cases() []drillCase {
	return slices.Concat(orderCases, firstCauses, recoveries, rejections, eachCall, limits, databases, chosenRates, largerFiles, databaseCases, streams)
}

func (c drillCase) recordFile() string {
	return filepath.Join("testdata", "records", c.name+".json.gz")
}

// A drill that a busy machine made inconclusive runs once more. Even then, it may have no wrong finding.
func TestUnderLoadALiveDrillTellsTheTruth(t *testing.T) {
	for _, c := range cases() {
		if !c.want.live && !*all {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			stalled := false
			if t.Run("first", func(t *testing.T) { stalled = c.drill(t, true) }) && stalled {
				t.Run("again", func(t *testing.T) { c.drill(t, false) })
			}
		})
	}
}

func (c drillCase) drill(t *testing.T, mayStall bool) (stalled bool) {
	s, dir := c.service.start(t), t.ArtifactDir()
	got, code := runDrill(t, s, dir)
	saved, err := os.ReadFile(filepath.Join(dir, "record.json.gz"))
	require.NoError(t, err)
	recorded := openRecord(t, saved, s.secrets)
	if mayStall && got.Verdict == string(result.Inconclusive) && strings.HasPrefix(got.Reason, result.DrillStalled) {
		t.Log(got.Reason)
		return true
	}
	assert.Equal(t, c.want.exitCode(), code, "the exit code")
	c.want.check(t, recorded, got)
	if *save && !t.Failed() {
		require.NoError(t, os.WriteFile(c.recordFile(), saved, 0o644))
	}
	return false
}

func runDrill(t *testing.T, s subject, dir string) (got *result.Drill, code int) {
	file := filepath.Join(dir, "drill.yaml")
	require.NoError(t, os.WriteFile(file, []byte(s.file), 0o600))

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, filepath.Join(stacktest.Programs(t), "lab"), "drill", file, "--json", "--out", dir, "--record", filepath.Join(dir, "record.json.gz"))
	cmd.Env = os.Environ()
	for name, value := range s.secrets {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	require.NoError(t, newGroup(t).Start(cmd))
	_ = cmd.Wait() // findings are an exit code of 1
	code = cmd.ProcessState.ExitCode()
	require.NoError(t, json.Unmarshal(stdout.Bytes(), &got), "exit code %d\n%s", code, &stderr)
	t.Logf("The drill took %.0f s, and %.1f s of CPU", got.Seconds, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())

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
