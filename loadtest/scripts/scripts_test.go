package scripts_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"headroom/loadtest/internal/result"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// checkout returns a folder that holds one of our scripts, and the given programs in its bin/.
func checkout(t *testing.T, script string, programs map[string]string) string {
	root := t.TempDir()
	text, err := os.ReadFile(script)
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(filepath.Join(root, "loadtest", "scripts"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(root, "loadtest", "scripts", script), text, 0o644))
	require.NoError(t, os.Mkdir(filepath.Join(root, "bin"), 0o755))
	for name, body := range programs {
		require.NoError(t, os.WriteFile(filepath.Join(root, "bin", name), []byte("#!/bin/sh\n"+body), 0o755))
	}
	return root
}

// scriptedLab has labs named for their exit codes. In one that ends in "lost", the money does not add up.
const scriptedLab = `
if [ "$1" = list ]; then printf 'NAME LOAD\n0 1 s\n0 1 s\n'; exit; fi
echo "$2" >>runs
mkdir -p "$4"
case $2 in *lost) cp lost.json "$4" ;; *) cp sound.json "$4" ;; esac
exit "${2%lost}"
`

func TestTheLabsPassOnlyIfMostAreConfirmedAndNoneFailsACheck(t *testing.T) {
	for _, c := range []struct {
		labs, runs, summary string
		code                int
	}{
		{"", "0 0", "Confirmed: 0 0\n", 0},
		{"0 3 0 0", "0 3 0 0", "Inconclusive: 3\n", 0},
		{"0 3 0", "0 3 0", "Only 2 of 3 labs were confirmed, and three quarters must be. Run them on a quieter machine.\n", 1},
		{"1 0 0 0", "1 0 0 0", "Refuted: 1\n", 1},
		{"2 0 0 0", "2 0 0 0", "Could not run: 2\n", 1},
		{"1lost 0", "1lost", "1lost failed a check that every lab must pass.\n", 1},
		{"0 0 0 3lost 0", "0 0 0 3lost", "3lost failed a check that every lab must pass.\n", 1},
		{"130 0", "130", "", 130},
	} {
		cmd := exec.Command("sh", append([]string{"loadtest/scripts/test-labs.sh"}, strings.Fields(c.labs)...)...)
		cmd.Dir = checkout(t, "test-labs.sh", map[string]string{"lab": scriptedLab})
		for name, holds := range map[string]bool{"sound.json": true, "lost.json": false} {
			saved, err := json.Marshal(result.Result{
				Claims: []result.Claim{{}}, Checks: []result.Claim{{Holds: true}, {Holds: holds}}, Repeats: []result.Repeat{{Claims: []result.Claim{{}}}},
			})
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(filepath.Join(cmd.Dir, name), saved, 0o600))
		}
		out, _ := cmd.CombinedOutput()
		runs, err := os.ReadFile(filepath.Join(cmd.Dir, "runs"))
		require.NoError(t, err)
		assert.Equal(t, strings.Fields(c.runs), strings.Fields(string(runs)))
		assert.True(t, strings.HasSuffix(string(out), c.summary), "%s: %s", c.labs, out)
		assert.Equal(t, c.code, cmd.ProcessState.ExitCode(), c.labs)
	}
}

func TestASystemPackageIsAnnouncedAndThenInstalled(t *testing.T) {
	const echo = `echo "${0##*/} $*"`
	for _, c := range []struct{ manager, user, command string }{
		{"apt-get", "0", "apt-get install -qq -y --no-install-recommends chromium fonts-dejavu-core"},
		{"apt-get", "1000", "sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends chromium fonts-dejavu-core"},
		{"dnf", "1000", "sudo dnf install -y chromium"},
		{"brew", "501", "brew install --cask google-chrome"},
	} {
		root := checkout(t, "install-package.sh", map[string]string{"id": "echo " + c.user, "sudo": echo, "env": `shift; "$@"`, c.manager: echo})
		cmd := exec.Command("/bin/sh", "loadtest/scripts/install-package.sh", "chromium")
		cmd.Dir, cmd.Env = root, []string{"PATH=" + filepath.Join(root, "bin")}
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		lines := strings.Split(strings.TrimSpace(string(out)), "\n")
		assert.Contains(t, lines[0], "Installing chromium with "+c.manager)
		assert.Equal(t, c.command, lines[len(lines)-1])
	}
}
