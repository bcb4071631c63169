// Package stacktest gives tests the real programs and real scratch stacks.
//
//	func TestMain(m *testing.M) { os.Exit(stacktest.Main(m)) }
package stacktest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/stack"
	"headroom/services/labkit/harness/procgroup"
)

var (
	// Tests may change the working directory, and the build needs the workspace.
	packageDir, _ = os.Getwd()

	builds   *procgroup.Group
	programs = sync.OnceValues(build)

	// Scratches are reused, since preparing one takes as long as most tests.
	mu   sync.Mutex
	idle []*stack.Scratch
)

// Main runs the tests, removes what they shared, and returns the exit code.
func Main(m *testing.M) int {
	code := m.Run()
	var err error
	for _, scratch := range idle {
		err = errors.Join(err, scratch.Close())
	}
	if builds != nil {
		err = errors.Join(err, builds.Close())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "stacktest:", err)
		return 1
	}
	return code
}

// Programs returns a folder with lab and every service. It is the one that HEADROOM_TEST_PROGRAMS names,
// which lets `make test` build them once for all packages. Without that they are built once for each
// test binary, with the race detector if the tests have it.
func Programs(t testing.TB) string {
	t.Helper()
	dir, err := programs()
	require.NoError(t, err)
	return dir
}

func build() (_ string, err error) {
	if dir := os.Getenv("HEADROOM_TEST_PROGRAMS"); dir != "" {
		return dir, nil
	}
	if builds, err = procgroup.New(); err != nil {
		return "", err
	}
	dir := filepath.Join(builds.TempDir(), "bin")
	// Leaving out debug data halves the time to link. Stack traces do not need it.
	args := []string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", dir + "/"}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	var output bytes.Buffer
	cmd := exec.Command("go", append(args, "work")...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = packageDir, &output, &output
	if err = builds.Start(cmd); err == nil {
		err = cmd.Wait()
	}
	if err != nil {
		return "", fmt.Errorf("build the programs: %w\n%s", err, &output)
	}
	return dir, nil
}

// Start runs a scratch stack until the test ends. The test fails if a process
// dies unasked, as one with a data race does, unless it reads that from Died.
func Start(t testing.TB, settings map[string]string, env ...string) *stack.Running {
	t.Helper()
	running, err := borrow(t).Start(t.Context(), settings, env...)
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, running.Stop())
		for len(running.Died()) > 0 {
			t.Error(<-running.Died())
		}
	})
	return running
}

func borrow(t testing.TB) *stack.Scratch {
	t.Helper()
	var scratch *stack.Scratch
	mu.Lock()
	if last := len(idle) - 1; last >= 0 {
		scratch, idle = idle[last], idle[:last]
	}
	mu.Unlock()
	if scratch == nil {
		var err error
		scratch, err = stack.NewScratch(context.Background(), stack.ScratchOptions{Programs: Programs(t)})
		require.NoError(t, err)
	}
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		idle = append(idle, scratch)
	})
	return scratch
}
