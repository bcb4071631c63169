package procgroup

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"time"
)

const tailBytes = 4 << 10

var fatalError = regexp.MustCompile(`(?m)^(runtime: .*\n)?fatal error: .*\n`)

// A Child is a process that is waited for in the background, and whose last
// output is kept to explain how it ended.
type Child struct {
	name   string
	cmd    *exec.Cmd
	output tail
	done   chan struct{}
}

// Spawn starts cmd in the group and copies its output to log, which may be nil.
// Errors call the process name.
func (g *Group) Spawn(name string, cmd *exec.Cmd, log io.Writer) (*Child, error) {
	c := &Child{name: name, cmd: cmd, output: tail{log: log}, done: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &c.output, &c.output
	// Its own children may hold the output pipe open after it has gone.
	cmd.WaitDelay = 2 * time.Second
	if err := g.Start(cmd); err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	go func() {
		defer close(c.done)
		_ = cmd.Wait() // ExitError reads the outcome from ProcessState.
	}()
	return c, nil
}

// PID returns the child's process id.
func (c *Child) PID() int { return c.cmd.Process.Pid }

// Done is closed once the child has ended.
func (c *Child) Done() <-chan struct{} { return c.done }

// ExitError waits for the child, and says how it ended and what it wrote last. It is never nil.
func (c *Child) ExitError() error {
	<-c.done
	last := bytes.TrimSpace(c.output.last)
	if len(last) == 0 {
		return fmt.Errorf("%s ended (%s)", c.name, c.cmd.ProcessState)
	}
	return fmt.Errorf("%s ended (%s)\n%s", c.name, c.cmd.ProcessState, last)
}

// Wait waits for the child, and returns its ExitError unless it exited with 0.
func (c *Child) Wait() error {
	<-c.done
	if state := c.cmd.ProcessState; state != nil && state.Success() {
		return nil
	}
	return c.ExitError()
}

// Kill sends SIGKILL and waits for the child.
func (c *Child) Kill() {
	_ = c.cmd.Process.Kill() // It may have ended already.
	<-c.done
}

// Stop sends signal and waits for the child, killing it once patience runs out.
// It is no error to stop a child that has already ended.
func (c *Child) Stop(signal os.Signal, patience time.Duration) error {
	if gone(c.cmd.Process) {
		<-c.done
		return nil
	}
	_ = c.cmd.Process.Signal(signal)
	select {
	case <-c.done:
		return c.Wait()
	case <-time.After(patience):
		c.Kill()
		return fmt.Errorf("%s did not stop within %s and was killed", c.name, patience)
	}
}

// tail needs no lock: exec writes from one goroutine, which ends before done closes.
type tail struct {
	log  io.Writer
	last []byte
	// fatal is set once the Go runtime has said why it is ending. The stacks that follow would bury that.
	fatal bool
}

func (t *tail) Write(p []byte) (int, error) {
	if t.log != nil {
		_, _ = t.log.Write(p) // A full disk must not break the child's pipe.
	}
	if t.fatal {
		return len(p), nil
	}
	t.last = append(t.last, p...)
	if reason := fatalError.Find(t.last); reason != nil {
		t.last, t.fatal = reason, true
	}
	if extra := len(t.last) - tailBytes; extra > 0 {
		t.last = t.last[extra:]
		if _, rest, ok := bytes.Cut(t.last, []byte("\n")); ok && len(rest) > 0 {
			t.last = rest
		}
	}
	return len(p), nil
}
