package commands

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func makeInstall(from, prefix string) (string, error) {
	out, err := exec.Command("make", "-C", from, "install", "PREFIX="+prefix).CombinedOutput()
	return string(out), err
}

// What a clone installs is what an archive holds, so installing from it again stands for an archive.
func TestUnderLoadAnInstalledLabNeedsNothingOfWhereItCameFrom(t *testing.T) {
	first, second := filepath.Join(t.TempDir(), "a prefix"), t.TempDir()
	out, err := makeInstall("../../..", first)
	require.NoError(t, err, out)
	for range 2 { // the second time replaces the first
		out, err = makeInstall(filepath.Join(first, "lib", "headroom"), second)
		require.NoError(t, err, out)
	}
	require.NoError(t, os.RemoveAll(first))

	anywhere := t.TempDir()
	installed := func(args ...string) string {
		cmd := exec.Command(filepath.Join(second, "bin", "lab"), args...)
		cmd.Dir = anywhere
		out, _ := cmd.CombinedOutput()
		return string(out)
	}
	assert.Regexp(t, `^lab version \S+\n$`, installed("--version"))
	assert.Regexp(t, `"name":"[\w-]+","role":"fixed".*"goodput":[1-9]`, installed("run", tinyLab, "--json"))
	installed("drill", "--init")
	installed("copy", "shop", "--module", "example.com/shop")
	assert.FileExists(t, filepath.Join(anywhere, "drill.yaml"))
	assert.FileExists(t, filepath.Join(anywhere, "shop", "go.mod"))
}

func TestInstallLeavesAnotherProgramCalledLabAlone(t *testing.T) {
	other := filepath.Join(t.TempDir(), "bin", "lab")
	require.NoError(t, os.Mkdir(filepath.Dir(other), 0o755))
	require.NoError(t, os.WriteFile(other, []byte("mine"), 0o755))
	out, err := makeInstall("../../..", filepath.Dir(filepath.Dir(other)))
	require.Error(t, err)
	assert.Contains(t, out, "is another program")
	kept, err := os.ReadFile(other)
	require.NoError(t, err)
	assert.Equal(t, "mine", string(kept))
}
