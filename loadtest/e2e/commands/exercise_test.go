package commands

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack/stacktest"
	"headroom/loadtest/internal/workshop"
)

// A learner runs the real lab program on one exercise, in a workshop of their own.
type learner struct {
	t             *testing.T
	exercise, dir string
	file          string
	// flags go with every command.
	flags []string
}

func startExercise(t *testing.T, exercise string) learner {
	e, err := workshop.Find(exercise)
	require.NoError(t, err)
	l := learner{t: t, exercise: exercise, dir: filepath.Join(t.TempDir(), "my workshop")}
	l.file = filepath.Join(l.dir, exercise, filepath.Base(e.Code))
	l.lab(0, "exercise", exercise)
	return l
}

func (l learner) run(args ...string) (stdout, stderr string, code int) {
	var out, errs bytes.Buffer
	cmd := exec.CommandContext(l.t.Context(), filepath.Join(stacktest.Programs(l.t), "lab"), slices.Concat(args, l.flags, []string{"--workshop", l.dir})...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	_ = cmd.Run()
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func (l learner) lab(wantCode int, args ...string) string {
	l.t.Helper()
	stdout, stderr, code := l.run(args...)
	require.Equal(l.t, wantCode, code, stdout+stderr)
	return stdout + stderr
}

func (l learner) code() string {
	text, err := os.ReadFile(l.file)
	require.NoError(l.t, err)
	return string(text)
}

func (l learner) edit(edits ...string) {
	text := l.code()
	for pair := range slices.Chunk(edits, 2) {
		first, last, _ := strings.Cut(pair[0], " … ")
		before, rest, found := strings.Cut(text, first)
		require.True(l.t, found, first)
		_, after, found := strings.Cut(rest, last)
		require.True(l.t, found, last)
		text = before + pair[1] + after
	}
	require.NoError(l.t, os.WriteFile(l.file, []byte(text), 0o600))
}

// check returns the grade, and whether the machine excuses an inconclusive one.
func (l learner) check() (grade workshop.Grade, shown string, excused bool) {
	excused = untilSettled(l.t, func() bool {
		stdout, stderr, code := l.run("check", l.exercise, "--json")
		grade, shown = workshop.Grade{}, stderr
		require.NoError(l.t, json.Unmarshal([]byte(stdout), &grade), stderr)
		require.Equal(l.t, map[string]int{workshop.Pass: 0, workshop.Fail: 1, workshop.Inconclusive: 3}[grade.Verdict], code)
		return grade.Verdict == workshop.Inconclusive
	})
	return grade, shown, excused
}

func TestUnderLoadEveryFixPassesAndEverythingElseFailsForItsReason(t *testing.T) {
	for _, a := range attempts {
		if !a.always() && !*allAttempts {
			continue
		}
		t.Run(a.exercise+"/"+a.name, func(t *testing.T) {
			l := startExercise(t, a.exercise)
			solution := l.lab(0, "exercise", a.exercise, "--reference")
			if a.name == reference {
				require.NoError(t, os.WriteFile(l.file, []byte(solution), 0o600))
			}
			l.edit(a.edits...)
			grade, shown, excused := l.check()
			if excused && a.fails == "" { // a fix must pass in the end
				grade, shown, _ = l.check()
			}
			t.Log(shown)

			if a.fails == "" {
				require.Equal(t, workshop.Pass, grade.Verdict)
				assert.Contains(t, shown, solution)
				l.lab(0, "exercise", a.exercise, "--restart")
				assert.Regexp(t, a.exercise+` .* passed`, l.lab(0, "exercise"))
				return
			}
			require.True(t, grade.Verdict == workshop.Fail || excused, grade.Verdict)
			assert.NotContains(t, shown, solution)
			failed := slices.DeleteFunc(grade.Findings, func(f workshop.Finding) bool { return f.Holds })
			i := slices.IndexFunc(failed, func(f workshop.Finding) bool { return strings.Contains(f.Text, a.fails) })
			require.NotEqual(t, -1, i, "it failed for another reason")
			assert.Contains(t, failed[i].Seen, a.seen)
			if a.name == "untouched" {
				assert.Zero(t, i, "the intended reason comes first")
			}
		})
	}
}

func TestEveryExerciseIsWholeAndProvedBothWays(t *testing.T) {
	all, err := workshop.All()
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(all), 6)
	for _, e := range all {
		assert.Len(t, e.Hints, 3, e.Name)
		assert.InDelta(t, 20, e.Minutes, 10, e.Name)
		assert.Subset(t, workshop.RuleSets, e.Rules, e.Name)
		assert.False(t, slices.ContainsFunc(e.Short.Claims, func(c spec.Claim) bool { return c.Otherwise == "" }), e.Name)
		_, err := labfile.Open(e.Name)
		require.NoError(t, err, "each exercise follows the lab of the same name")
		assert.True(t, slices.ContainsFunc(attempts, func(a attempt) bool { return a.exercise == e.Name && a.name == reference }), e.Name)

		fixes, failures := 0, 0
		for _, a := range attempts {
			if a.exercise == e.Name && a.fails == "" {
				fixes++
			} else if a.exercise == e.Name {
				failures++
			}
		}
		assert.GreaterOrEqual(t, fixes, 2, e.Name)
		assert.Positive(t, failures, e.Name)
	}
}

func TestACompileErrorIsShownAsOne(t *testing.T) {
	l := startExercise(t, "tx-scope")
	l.edit("permit.Charge", "permit.Chrage")
	shown := l.lab(1, "check", "tx-scope")
	assert.Contains(t, shown, "✗ The code compiles")
	assert.Regexp(t, `checkout\.go:\d+:\d+: permit\.Chrage undefined`, shown)
}

func TestAPastedRecipeThatClashesGetsAHint(t *testing.T) {
	l := startExercise(t, "bulkhead")
	recipe, err := os.ReadFile("../../../services/recipes/bulkhead/bulkhead.go")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(l.file), "recipe.go"), recipe, 0o600))
	assert.Regexp(t, `(?s)New redeclared.*rename its New`, l.lab(1, "check", "bulkhead"))
}

func TestTheReferenceSolutionNeedsNoCheckout(t *testing.T) {
	program, err := os.ReadFile(filepath.Join(stacktest.Programs(t), "lab"))
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("lab", program, 0o700))
	shown, err := exec.Command("./lab", "exercise", "bulkhead", "--reference").CombinedOutput()
	require.NoError(t, err, "%s", shown)
	assert.Contains(t, string(shown), "AcquirePermitWithMaxWait")
	assert.NotContains(t, string(shown), "go:build")
}

func TestCodeThatCannotStartFailsWithItsPanic(t *testing.T) {
	l := startExercise(t, "tx-scope")
	l.edit("return &Checkout{db: db, payments: payments}", `panic("not yet")`)
	assert.Contains(t, l.lab(1, "check", "tx-scope"), "panic: not yet")
}

func TestTheCopyIsAWorkspaceThatGoToolsUnderstand(t *testing.T) {
	vet := exec.Command("go", "vet", "./...")
	vet.Dir = filepath.Dir(startExercise(t, "lock-io").file)
	vet.Env = append(vet.Environ(), "GOPROXY=off", "GOWORK=")
	output, err := vet.CombinedOutput()
	assert.NoError(t, err, "%s", output)
}

func TestHintsComeOneAtATimeAndNothingLosesAnAttempt(t *testing.T) {
	l := startExercise(t, "bulkhead")
	original := l.code()
	assert.NotContains(t, l.lab(0, "hint", "bulkhead"), "Hint 2")
	assert.Contains(t, l.lab(0, "hint", "bulkhead"), "Hint 2 of 3")
	l.lab(0, "hint", "bulkhead")
	assert.NotContains(t, l.lab(0, "hint", "bulkhead"), "Hint 4")
	assert.Regexp(t, `bulkhead +20 min +started +0 +3`, l.lab(0, "exercise"))

	for _, attempt := range []string{"1", "2"} {
		l.edit("// Checkout places", "// attempt "+attempt)
		mine := l.code()
		l.lab(0, "exercise", "bulkhead")
		require.Equal(t, mine, l.code())

		l.lab(0, "exercise", "bulkhead", "--restart")
		assert.Equal(t, original, l.code())
		kept, err := os.ReadFile(filepath.Join(l.dir, "bulkhead", "_attempts", attempt, "checkout.go"))
		require.NoError(t, err)
		assert.Equal(t, mine, string(kept))
	}
	assert.NotContains(t, l.lab(0, "hint", "bulkhead"), "Hint 2")
}

func TestAMistakenCommandSaysWhatToDo(t *testing.T) {
	l := startExercise(t, "bulkhead")
	assert.Contains(t, l.lab(2, "check", "tx-scope"), "lab exercise tx-scope")
	assert.Contains(t, l.lab(2, "hint", "../bulkhed"), `did you mean "bulkhead"`)
	assert.Contains(t, l.lab(2, "check"), "name one exercise")
}
