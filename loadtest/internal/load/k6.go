// Package load runs the k6 program on the embedded scripts and streams back what each request got.
// It keeps no samples, so a load can last for hours.
package load

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"headroom/loadtest"
	"headroom/loadtest/internal/spec"
	"headroom/services/labkit/harness/procgroup"
)

// Driver starts k6.
type Driver struct {
	Program string
	// Group is what k6 must not outlive.
	Group *procgroup.Group
}

// Load is one run of k6. Requests still in flight after Duration are abandoned.
type Load struct {
	// URLs has the address of each service, by its variable, such as ORDER_URL. Commas separate replicas.
	URLs     map[string]string
	Tokens   []string
	Streams  []spec.Stream
	Duration time.Duration

	// OnStart is called once, when every VU is ready, with the time from which samples count.
	OnStart func(time.Time)
	// OnSample is called for each finished request. While it runs, k6 may be kept waiting.
	OnSample func(Sample)
	// OnStall, if set, is called for each stretch in which k6 did not run. k6 then runs for all of Duration.
	OnStall func(Stall)
}

// Run sends the load and returns when k6 has exited. Ending ctx kills k6.
func (d Driver) Run(ctx context.Context, load Load) error {
	streams, files, err := encodeStreams(load.Streams)
	if err != nil {
		return err
	}
	variables := []string{
		"TOKENS=" + strings.Join(load.Tokens, ","),
		"STREAMS=" + streams,
		"LAB_END=" + strconv.FormatInt(load.Duration.Milliseconds(), 10),
	}
	if load.OnStall != nil {
		variables = append(variables, "LAB_BEAT="+strconv.FormatInt(BeatEvery.Milliseconds(), 10))
	}
	for variable, url := range load.URLs {
		variables = append(variables, variable+"="+url)
	}
	return d.runScript(ctx, variables, files, &logReader{load: load})
}

// runScript runs the embedded script with these variables and with files beside it, and gives its lines to log.
func (d Driver) runScript(ctx context.Context, variables []string, files map[string][]byte, log *logReader) error {
	dir, err := os.MkdirTemp(d.Group.TempDir(), "k6-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, loadtest.Scripts); err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, "k6", name), text, 0o600); err != nil {
			return err
		}
	}
	// A user's K6_ variables, proxy or k6 configuration file would change the experiment.
	env := []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "K6_AUTO_EXTENSION_RESOLUTION=false", "K6_NO_USAGE_REPORT=true"}
	noSummary, err := d.noSummary(ctx, env)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}

	cmd := exec.CommandContext(ctx, d.Program, "run", "--quiet", "--no-color", "--no-usage-report", noSummary,
		"--address=", "--log-format=raw", filepath.Join("k6", "shop.js"))
	cmd.Dir = dir
	cmd.Env = slices.Concat(env, variables)
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return err
	}
	if err := d.Group.Start(cmd); err != nil {
		return fmt.Errorf("starting k6: %w", err)
	}

	readErr := log.read(stderr)
	if readErr != nil {
		_ = cmd.Process.Kill() // with nobody reading its log, it would block for ever
	}
	err = errors.Join(readErr, cmd.Wait())
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return fmt.Errorf("k6: %w\n%s", err, strings.Join(log.tail, "\n"))
	case log.start.IsZero():
		return fmt.Errorf("k6 ended without starting the load\n%s", strings.Join(log.tail, "\n"))
	}
	log.finish(time.Now())
	return nil
}

// noSummary returns the flag that turns off the summary, which keeps every sample in memory. No one flag
// will do: k6 2 has no --no-summary, and before 1.3 k6 refuses --summary-mode=disabled.
func (d Driver) noSummary(ctx context.Context, env []string) (string, error) {
	cmd := exec.CommandContext(ctx, d.Program, "version")
	cmd.Env = env
	version, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("asking k6 for its version: %w", err)
	}
	if fields := strings.Fields(string(version)); len(fields) > 1 && strings.HasPrefix(fields[1], "v1.") {
		return "--no-summary", nil
	}
	return "--summary-mode=disabled", nil
}

// encodeStreams writes the Stream type of k6/scenarios.js, and the files that it names.
func encodeStreams(streams []spec.Stream) (_ string, files map[string][]byte, err error) {
	var encoded []map[string]any
	files = map[string][]byte{}
	for i, s := range streams {
		encoded = append(encoded, map[string]any{
			"name": s.Name, "request": s.Request, "rate": s.Rate, "vus": s.VUs(),
			"deadline": s.Deadline.Milliseconds(), "from": s.From.Milliseconds(), "until": s.Until.Milliseconds(),
			"think": s.Think.Milliseconds(), "ramp": s.Ramp.Milliseconds(),
			"perSession": s.PerSession, "newConnections": s.NewConnections, "viaNginx": s.ViaNginx,
			"retries": s.Client.Retries, "retryAfter": s.Client.RetryAfter,
		})
		if s.Scheduled() {
			file := fmt.Sprintf("./times-%d.json", i)
			if encoded[i]["schedule"], files[file], err = encodeSchedule(s, file); err != nil {
				return "", nil, err
			}
		}
	}
	text, err := json.Marshal(encoded)
	return string(text), files, err
}
