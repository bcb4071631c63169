// Package procgroup starts child processes that never outlive their parent,
// even one that is killed with SIGKILL and so runs no clean-up of its own.
//
// A small shell script leads a new process group and reads a pipe that only the
// parent holds open. However the parent ends, the kernel closes that pipe, and
// the script ends the group. This works alike on Linux and macOS, which has no
// parent-death signal. A descendant that leaves the group is out of reach,
// unless its own parent takes it along on SIGQUIT, as PostgreSQL does.
package procgroup

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"
)

// SIGQUIT comes first because PostgreSQL's backends have sessions of their own,
// and only a postmaster that gets to act can end them and free its shared memory.
const watchdogScript = `trap '' HUP INT QUIT TERM PIPE
echo
read -r _
kill -s QUIT 0
sleep 0.5
rm -rf -- "$1"
kill -s KILL 0`

// grace is how long Close lets children act on SIGQUIT.
const grace = 500 * time.Millisecond

// A Group is a set of child processes and a temporary folder, which all go when
// it is closed or this process ends. It is safe for concurrent use.
type Group struct {
	watchdog *exec.Cmd
	dir      string

	mu       sync.Mutex
	children []*os.Process
	closed   bool
}

// New starts an empty group.
func New() (*Group, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, "headroom-")
	if err != nil {
		return nil, fmt.Errorf("make a temporary folder: %w", err)
	}
	watchdog, err := startWatchdog(dir)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start the process watchdog: %w", err), os.Remove(dir))
	}
	g := &Group{watchdog: watchdog, dir: dir}
	// A child that runs as another user must be able to reach its own subfolder.
	if err := os.Chmod(dir, 0o711); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

func startWatchdog(dir string) (*exec.Cmd, error) {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "headroom-watchdog", dir)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// cmd keeps the writing end open until Wait.
	if _, err := cmd.StdinPipe(); err != nil {
		return nil, err
	}
	armed, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(armed, make([]byte, 1)); err != nil {
		return nil, errors.Join(err, cmd.Wait())
	}
	return cmd, nil
}

// TempDir returns a folder that is removed with the group. Other users can pass
// through it but not list it.
func (g *Group) TempDir() string { return g.dir }

// Start starts cmd as a direct child, in the group. The caller waits for it as
// usual. Ctrl-C at a terminal does not reach it: the caller decides how it stops.
func (g *Group) Start(cmd *exec.Cmd) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return fmt.Errorf("start %s: the process group is closed", filepath.Base(cmd.Path))
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true
	cmd.SysProcAttr.Pgid = g.watchdog.Process.Pid
	if err := cmd.Start(); err != nil {
		return err
	}
	g.children = append(slices.DeleteFunc(g.children, gone), cmd.Process)
	return nil
}

// Close ends whatever still runs in the group, abruptly, waits until it is gone,
// and removes the temporary folder. Further calls do nothing.
func (g *Group) Close() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return nil
	}
	g.closed = true

	// Signalling fails only when nobody is left, which is the aim.
	everyone := -g.watchdog.Process.Pid
	_ = syscall.Kill(everyone, syscall.SIGQUIT)
	await(func() bool {
		g.children = slices.DeleteFunc(g.children, gone)
		return len(g.children) == 0
	})
	// The slow part is done while the watchdog could still finish it for us.
	_ = os.RemoveAll(g.dir)
	_ = syscall.Kill(everyone, syscall.SIGKILL)
	_ = g.watchdog.Wait()
	await(func() bool { return syscall.Kill(everyone, 0) != nil })
	for _, child := range g.children {
		if !gone(child) {
			_ = child.Kill()
			_, _ = child.Wait()
		}
	}
	return os.RemoveAll(g.dir)
}

func gone(p *os.Process) bool { return p.Signal(syscall.Signal(0)) != nil }

func await(done func() bool) {
	for deadline := time.Now().Add(grace); !done() && time.Now().Before(deadline); {
		time.Sleep(2 * time.Millisecond)
	}
}
