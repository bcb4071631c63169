package scan

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/gate"
)

type opener func(name string) (fs.File, error)

func (open opener) Open(name string) (fs.File, error) { return open(name) }

// folder makes the working directory a folder in which each named file holds "hit".
func folder(t *testing.T, names ...string) fs.FS {
	t.Chdir(t.TempDir())
	for _, name := range names {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte("hit\n"), 0o600))
	}
	files, release, err := OpenFolder(".")
	require.NoError(t, err)
	t.Cleanup(release)
	return files
}

func scan(t *testing.T, files fs.FS, path string) (Report, error) {
	return Scanner{Files: func(context.Context) fs.FS { return files }}.Scan(t.Context(), Query{Path: path, Text: "hit"})
}

func TestOnlyRegularFilesAreReadAndTheRestAreCounted(t *testing.T) {
	files := folder(t, "plain")
	require.NoError(t, syscall.Mkfifo("fifo", 0o600))
	for link, target := range map[string]string{"to-fifo": "fifo", "to-plain": "plain", "to-nothing": "nothing", "loop": "."} {
		require.NoError(t, os.Symlink(target, link))
	}
	for path, want := range map[string][2]int{".": {1, 5}, "fifo": {0, 1}, "to-fifo": {0, 1}, "to-plain": {1, 0}} {
		report, err := scan(t, files, path)
		require.NoError(t, err, path)
		assert.Equal(t, want, [2]int{report.Files, report.Skipped}, path)
	}
	_, err := scan(t, files, "fifo/x")
	assert.ErrorContains(t, err, "cannot be read")
	_, err = files.(regularFiles).openIfStillRegular("fifo")
	assert.ErrorIs(t, err, errSpecial)
}

func TestANameThatIsNotUTF8IsRead(t *testing.T) {
	name, shown := "caf\xe9/men\xfa", "caf\uFFFD/men\uFFFD"
	if runtime.GOOS == "darwin" { // its file system refuses such a name
		name = shown
	}
	report, err := scan(t, folder(t, name), "")
	require.NoError(t, err)
	assert.Equal(t, Report{Files: 1, Matches: []Match{{shown, 1, "hit"}}}, report)
}

func TestWhatChangesAfterItWasListedIsSkipped(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "private")
	require.NoError(t, os.WriteFile(outside, []byte("hit\n"), 0o600))
	fifo := func(name string) error { return syscall.Mkfifo(name, 0o600) }
	replace := map[string]func(string) error{
		"deleted": func(string) error { return nil }, "deleted-folder": func(string) error { return nil },
		"fifo": fifo, "fifo-folder": fifo,
		"folder": func(name string) error { return os.Mkdir(name, 0o700) },
		"link":   func(name string) error { return os.Symlink(outside, name) },
	}
	files := folder(t, "deleted", "deleted-folder/a", "fifo", "fifo-folder/a", "folder", "link", "stays")
	report, err := scan(t, opener(func(name string) (fs.File, error) {
		if create := replace[name]; create != nil {
			require.NoError(t, os.RemoveAll(name))
			require.NoError(t, create(name))
		}
		return files.Open(name)
	}), "")
	require.NoError(t, err)
	assert.Equal(t, Report{Files: 1, Skipped: len(replace), Matches: []Match{{"stays", 1, "hit"}}}, report)
}

func TestFullStorageEndsTheScanAndIsNoSkippedFile(t *testing.T) {
	files, full := folder(t, "a"), &gate.Rejection{Resource: "storage"}
	_, err := scan(t, opener(func(name string) (fs.File, error) {
		if name == "a" {
			return nil, full
		}
		return files.Open(name)
	}), "")
	assert.ErrorIs(t, err, full)
}
