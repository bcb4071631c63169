package commands

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/workshop"
)

// The folder in testdata is as `lab exercise` of that release wrote it. Do not update it.
func TestUnderLoadAFolderOfAnEarlierReleaseIsBuiltAndGraded(t *testing.T) {
	checkout := t.TempDir() // the folder's go.work looks for the modules two levels up
	for _, module := range []string{"services", "stubs", "loadtest"} {
		target, err := filepath.Abs(filepath.Join("../../..", module))
		require.NoError(t, err)
		require.NoError(t, os.Symlink(target, filepath.Join(checkout, module)))
	}
	l := learner{t: t, exercise: "pool-deadlock", dir: filepath.Join(checkout, "workshop")}
	require.NoError(t, os.CopyFS(l.dir, os.DirFS("testdata/workshop-6d4eb12")))

	// The check brings its own supplied.go, but the learner's editor reads the folder's.
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", ".")
	build.Dir = filepath.Join(l.dir, l.exercise)
	build.Env = append(build.Environ(), "GOPROXY=off", "GOWORK=")
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)

	grade, shown, excused := l.check()
	require.True(t, grade.Verdict == workshop.Fail || excused, shown)
	firstFailure := slices.IndexFunc(grade.Findings, func(f workshop.Finding) bool { return !f.Holds })
	assert.Contains(t, grade.Findings[firstFailure].Text, "only one connection", shown)
}

func TestAFolderThatImportsOutcomeIsToldWhatToChange(t *testing.T) {
	l := startExercise(t, "tx-scope")
	old := strings.NewReplacer("internal/settle", "internal/outcome", "settle.IgnoreUnknownCommit", "outcome.UnlessUnknown").Replace(l.code())
	require.NoError(t, os.WriteFile(l.file, []byte(old), 0o600))
	assert.Regexp(t, `(?s)✗ The code compiles.*checkout\.go:\d+.*Hint: .*internal/settle.*settle\.IgnoreUnknownCommit`, l.lab(1, "check", "tx-scope"))
}
