package commands

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/workshop"
)

func startSpring(t *testing.T, exercise string) learner {
	l := learner{t: t, exercise: exercise, dir: filepath.Join(t.TempDir(), "my workshop"), flags: []string{"--spring"}}
	l.lab(0, "exercise", exercise)
	return l.in(checkoutJava)
}

// in turns to another file of the Spring project.
func (l learner) in(file string) learner {
	l.file = filepath.Join(l.dir, l.exercise+"-spring", file)
	return l
}

func (l learner) write(text string) {
	require.NoError(l.t, os.MkdirAll(filepath.Dir(l.file), 0o700))
	require.NoError(l.t, os.WriteFile(l.file, []byte(text), 0o600))
}

func (l learner) paste(solution string) {
	heading := regexp.MustCompile(`(?m)^==> (.*) <==\n`)
	texts := heading.Split(solution, -1)[1:]
	for i, match := range heading.FindAllStringSubmatch(solution, -1) {
		l.in(match[1]).write(texts[i])
	}
}

func TestUnderLoadEveryFixInSpringPassesAndEverythingElseFailsForItsReason(t *testing.T) {
	for _, a := range springAttempts {
		if !a.always && !*allAttempts {
			continue
		}
		t.Run(a.exercise+"/"+a.name, func(t *testing.T) {
			t.Parallel()
			l := startSpring(t, a.exercise)
			solution := l.lab(0, "exercise", a.exercise, "--reference")
			if a.solved {
				l.paste(solution)
			}
			for file, edits := range a.edits {
				if len(edits) == 1 {
					l.in(file).write(edits[0])
				} else {
					l.in(file).edit(edits...)
				}
			}
			began := time.Now()
			grade, shown, _ := l.check()
			if grade.Verdict == workshop.Inconclusive { // each must be decided in the end
				t.Log(shown)
				grade, shown, _ = l.check()
			}
			t.Logf("%s after %.0f s\n%s", grade.Verdict, time.Since(began).Seconds(), strings.Replace(shown, solution, "", 1))

			if a.fails == "" {
				require.Equal(t, workshop.Pass, grade.Verdict)
				assert.Contains(t, shown, solution)
				assert.Regexp(t, a.exercise+` .* passed`, l.lab(0, "exercise"))
				return
			}
			require.Equal(t, workshop.Fail, grade.Verdict)
			assert.NotContains(t, shown, solution)
			first := grade.Findings[slices.IndexFunc(grade.Findings, func(f workshop.Finding) bool { return !f.Holds })]
			assert.Contains(t, first.Text, a.fails)
			assert.Contains(t, first.Seen, a.seen)
		})
	}
}

func TestEverySpringExerciseIsProvedBothWays(t *testing.T) {
	listings, err := workshop.List(t.TempDir(), true)
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(listings), 2)
	for _, e := range listings {
		var fixes, failures []string
		for _, a := range springAttempts {
			if a.exercise == e.Name && a.fails == "" {
				fixes = append(fixes, a.name)
			} else if a.exercise == e.Name {
				failures = append(failures, a.name)
			}
		}
		assert.Contains(t, fixes, reference, e.Name)
		assert.GreaterOrEqual(t, len(fixes), 2, e.Name)
		assert.Contains(t, failures, "untouched", e.Name)
	}
}

func TestASpringAttemptStandsBesideOneInGoAndIsNeverLost(t *testing.T) {
	l := startSpring(t, "tx-scope")
	inGo := l
	inGo.flags = nil
	assert.Contains(t, inGo.lab(2, "check", "tx-scope"), "add --spring")
	inGo.lab(0, "exercise", "tx-scope")

	assert.Contains(t, l.lab(0, "hint", "tx-scope"), "@Transactional")
	assert.Regexp(t, `tx-scope +\d+ min +started +0 +0 +started`, inGo.lab(0, "exercise"))
	assert.Regexp(t, `tx-scope +\d+ min +started +0 +1 `, l.lab(0, "exercise"))
	assert.Regexp(t, `"spring":\{"name":"tx-scope",[^}]*"hints":1`, inGo.lab(0, "exercise", "--json"))

	l.write("mine")
	require.NoError(t, os.Remove(l.in(springSettings).file))
	assert.Contains(t, l.lab(0, "exercise", "tx-scope"), "already started")
	assert.NoFileExists(t, l.in(springSettings).file, "deleting a file can be part of a fix")

	inGo.lab(0, "exercise", "tx-scope", "--restart")
	assert.Equal(t, "mine", l.code())
	l.lab(0, "exercise", "tx-scope", "--restart")
	assert.Equal(t, "mine", l.in("_attempts/1/"+checkoutJava).code())
	assert.Contains(t, l.code(), "THE FLAW")

	assert.Contains(t, l.lab(2, "exercise", "lock-io"), "only in Go")
	assert.Contains(t, l.lab(2, "check", "bulkhead"), "lab exercise bulkhead --spring")
}

func TestASpringExerciseNeedsNoCheckoutAndSaysHowToGetMaven(t *testing.T) {
	dir := t.TempDir()
	program, err := os.ReadFile(labCommand(t).Path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "lab"), program, 0o700))
	alone := func(command string) (string, int) {
		cmd := labCommand(t, command, "bulkhead", "--spring")
		cmd.Path, cmd.Dir, cmd.Env = filepath.Join(dir, "lab"), dir, append(cmd.Env, "PATH="+dir)
		output, _ := cmd.CombinedOutput()
		return string(output), cmd.ProcessState.ExitCode()
	}
	output, code := alone("exercise")
	require.Zero(t, code, output)
	assert.FileExists(t, filepath.Join(dir, "workshop", "bulkhead-spring", checkoutJava))

	output, code = alone("check")
	assert.Equal(t, 2, code)
	assert.Regexp(t, `no (JDK|Maven)(?s:.*)make spring-tools`, output)
}

func TestAJavaCompileErrorNamesTheLearnersFile(t *testing.T) {
	l := startSpring(t, "tx-scope")
	l.edit("payment.charge", "payment.chrage")
	shown := l.lab(1, "check", "tx-scope")
	assert.Regexp(t, regexp.QuoteMeta(l.file)+`:\d+: cannot find symbol\n.*chrage`, shown)
	assert.Equal(t, 1, strings.Count(shown, "cannot find symbol"))
}

func TestASpringProjectThatCannotStartFailsWithItsCause(t *testing.T) {
	l := startSpring(t, "tx-scope")
	l.edit("@Service\n", "")
	l.in("target/classes/application.properties").write("spring.main.lazy-initialization=true") // would hide it, if it were built in
	shown := l.lab(1, "check", "tx-scope")
	assert.Contains(t, shown, "✗ The service starts")
	assert.Contains(t, shown, "required a bean of type 'shop.Checkout'")
}

func TestDownloadsThatCannotBeHadAreNotTheLearnersFault(t *testing.T) {
	l := startSpring(t, "tx-scope")
	l.in(".mvn/maven.config").write("--offline\n-Dmaven.repo.local=" + t.TempDir() + "\n")
	assert.Regexp(t, `mvn -f '.*tx-scope-spring' package`, l.lab(2, "check", "tx-scope"))
}
