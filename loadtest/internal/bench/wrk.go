package bench

import (
	"bytes"
	"context"
	_ "embed" // for the script
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"headroom/services/labkit/harness/toolpath"
)

//go:embed wrk.lua
var wrkScript []byte

// wrk returns a turn of one second over 32 connections, in which every request must succeed. The
// arguments are those of wrk.lua.
func (b *bench) wrk(url string, args ...string) turn {
	return func(ctx context.Context) (rate float64, err error) {
		programs := toolpath.Find("wrk")
		if len(programs) == 0 {
			return 0, errors.New("wrk is not installed: `make bench` installs it")
		}
		path := filepath.Join(b.group.TempDir(), "wrk.lua")
		if err := os.WriteFile(path, wrkScript, 0o600); err != nil {
			return 0, err
		}
		seed := strconv.FormatInt(time.Now().UnixMilli(), 10)
		cmd := exec.CommandContext(ctx, programs[0], append([]string{"-t1", "-c32", "-d1s", "-s", path, url, "--", seed}, args...)...)
		var output, summary bytes.Buffer
		cmd.Stdout, cmd.Stderr = &output, &summary
		if err = b.group.Start(cmd); err == nil {
			err = cmd.Wait()
		}
		var failed int
		if _, unread := fmt.Sscan(summary.String(), &rate, &failed); err != nil || unread != nil || failed > 0 || rate == 0 {
			return 0, errors.Join(err, fmt.Errorf("wrk did not get an answer to every request:\n%s%s", &output, &summary))
		}
		return rate, nil
	}
}
