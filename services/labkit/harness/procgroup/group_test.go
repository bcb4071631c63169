package procgroup_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/procgroup"
)

const stubborn = `trap '' QUIT TERM; sleep 60 & echo; wait`

func TestMain(m *testing.M) {
	if os.Getenv("PROCGROUP_PARENT") != "" {
		group, err := procgroup.New()
		if err != nil {
			panic(err)
		}
		fmt.Println(startStubborn(group), group.TempDir())
		time.Sleep(time.Minute)
	}
	os.Exit(m.Run())
}

// startStubborn starts a child and a grandchild that ignore polite signals, and
// returns their process group.
func startStubborn(group *procgroup.Group) int {
	cmd := exec.Command("sh", "-c", stubborn)
	out, _ := cmd.StdoutPipe()
	if err := group.Start(cmd); err != nil {
		panic(err)
	}
	_, _ = bufio.NewReader(out).ReadString('\n')
	pgid, _ := syscall.Getpgid(cmd.Process.Pid)
	return pgid
}

// members counts a group's processes, except zombies, which are init's to collect.
func members(t *testing.T, pgid int) (n int) {
	out, err := exec.Command("ps", "-A", "-o", "pgid=", "-o", "stat=").Output()
	assert.NoError(t, err)
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); fields[0] == strconv.Itoa(pgid) && fields[1][0] != 'Z' {
			n++
		}
	}
	return n
}

func newGroup(t *testing.T) *procgroup.Group {
	group, err := procgroup.New()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, group.Close()) })
	return group
}

func TestNothingOutlivesAKilledParent(t *testing.T) {
	temp := t.TempDir() + "/it's a $folder"
	require.NoError(t, os.Mkdir(temp, 0o700))
	parent := exec.Command(os.Args[0])
	parent.Env = append(os.Environ(), "PROCGROUP_PARENT=1", "TMPDIR="+temp)
	out, err := parent.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, newGroup(t).Start(parent))
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	id, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
	pgid, err := strconv.Atoi(id)
	require.NoError(t, err)
	require.Equal(t, 3, members(t, pgid), "watchdog, child and grandchild")
	require.DirExists(t, dir)

	require.NoError(t, parent.Process.Kill())
	require.Error(t, parent.Wait())

	require.Eventually(t, func() bool { return members(t, pgid) == 0 }, 10*time.Second, 50*time.Millisecond)
	assert.NoDirExists(t, dir)
	assert.DirExists(t, temp)
}

func TestNothingIsLeftOnceCloseReturns(t *testing.T) {
	group := newGroup(t)
	pgid := startStubborn(group)

	require.NoError(t, group.Close())

	assert.Zero(t, members(t, pgid))
	assert.NoDirExists(t, group.TempDir())
	assert.ErrorContains(t, group.Start(exec.Command("true")), "closed")
}

func TestAChildHasItsRealPIDAndLastWords(t *testing.T) {
	var log strings.Builder
	child, err := newGroup(t).Spawn("talker", exec.Command("sh", "-c", `seq 5000; echo "I am $$" >&2; exit 3`), &log)
	require.NoError(t, err)

	err = child.Wait()

	require.ErrorContains(t, err, "talker ended (exit status 3)")
	assert.ErrorContains(t, err, fmt.Sprintf("5000\nI am %d", child.PID()))
	assert.Less(t, len(err.Error()), 5000)
	assert.Equal(t, 5001, strings.Count(log.String(), "\n"))
}

func TestStopKillsAChildThatWillNotGo(t *testing.T) {
	child, err := newGroup(t).Spawn("sleeper", exec.Command("sleep", "60"), nil)
	require.NoError(t, err)

	require.ErrorContains(t, child.Stop(syscall.SIGCONT, 10*time.Millisecond), "was killed")
	assert.NoError(t, child.Stop(syscall.SIGTERM, time.Minute))
}
