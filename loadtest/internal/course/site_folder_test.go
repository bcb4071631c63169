package course

import (
	"io/fs"
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func filesIn(t *testing.T, folder fs.FS) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		files[name] = string(data)
		return err
	}))
	return files
}

func TestTheCourseReplacesAnEarlierOne(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		manifest: {Data: []byte("index.html\nlabs/retired.html\n")}, "index.html": {Data: []byte("old")}, "labs/retired.html": {},
	}))
	require.NoError(t, Write(dir))
	require.NoError(t, Write(dir))

	course, err := Files()
	require.NoError(t, err)
	written := filesIn(t, os.DirFS(dir))
	assert.NotContains(t, written[manifest], "retired")
	delete(written, manifest)
	assert.Equal(t, filesIn(t, course), written)
}

func TestAFolderWithOtherFilesIsRefusedUntouched(t *testing.T) {
	for other, files := range map[string]fstest.MapFS{
		"index.html":     {"index.html": {Data: []byte("mine")}},
		"notes":          {"notes/a.txt": {}},
		"labs/mine.html": {manifest: {Data: []byte("labs/threads.html\n")}, "labs/threads.html": {}, "labs/mine.html": {}},
	} {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, files))

		require.ErrorContains(t, Write(dir), "holds "+other+", which is not part of the site")
		assert.Equal(t, filesIn(t, files), filesIn(t, os.DirFS(dir)))
	}
}
