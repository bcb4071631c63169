package bench

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

const startTarget = 5 * time.Second

// start times `lab up` until it prints its addresses: once on a new folder, and three times after that.
func (b *bench) start(ctx context.Context) error {
	var times []time.Duration
	for range 4 {
		took, err := b.startOnce(ctx)
		if err != nil {
			return err
		}
		times = append(times, took)
	}
	slowest := slices.Max(times[1:])
	b.sheet.Check(slowest <= startTarget, "the native stack is ready in %.1f s (target %v), and in %.1f s the first time", slowest.Seconds(), startTarget, times[0].Seconds())
	return nil
}

func (b *bench) startOnce(ctx context.Context) (time.Duration, error) {
	cmd := exec.Command(b.Lab, "up", "--data", filepath.Join(b.group.TempDir(), "live"), "--free-ports", "--json")
	ready := &firstLine{printed: make(chan struct{})}
	began := time.Now()
	up, err := b.group.Spawn("lab up", cmd, ready)
	if err != nil {
		return 0, err
	}
	select {
	case <-ctx.Done():
		return 0, ctx.Err()
	case <-up.Done():
		return 0, up.ExitError()
	case <-ready.printed:
		took := time.Since(began)
		return took, up.Stop(os.Interrupt, time.Minute)
	}
}

// firstLine notices the line of JSON among what `lab up` prints.
type firstLine struct {
	printed chan struct{}
	once    sync.Once
}

func (f *firstLine) Write(p []byte) (int, error) {
	if slices.Contains(p, '{') {
		f.once.Do(func() { close(f.printed) })
	}
	return len(p), nil
}
