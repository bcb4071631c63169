package console

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
	"headroom/services/platform/httpserver"
	"headroom/services/platform/problem"
)

// labRuns is what the console keeps of its lab runs. The console's mu guards it.
type labRuns struct {
	run *labRun
	// lastEnd is how the latest run ended. It is nil while one runs.
	lastEnd *runEnd
}

// A labRun is lab run, as a child process.
type labRun struct {
	// id tells two runs of one lab apart.
	id        string
	lab       *spec.Lab
	predicted string
	stop      context.CancelFunc
	done      chan struct{}

	// The console's mu guards these: the latest variant to have had its load, and since when.
	variant string
	since   time.Time
}

// A runEnd names the result that a run saved, or says why there is none.
type runEnd struct {
	// ID is the one that the page which started the run was given.
	ID      string `json:"id"`
	Lab     string `json:"lab"`
	Result  string `json:"result,omitempty"`
	Trouble string `json:"trouble,omitempty"`
}

func (c *console) startRun(w http.ResponseWriter, r *http.Request) (any, error) {
	lab, err := c.findLab(r.PathValue("name"))
	if err != nil {
		return nil, err
	}
	var body struct {
		Prediction *int `json:"prediction"`
	}
	if err := httpserver.ReadJSON(w, r, &body); err != nil {
		return nil, err
	}
	choices, _ := lab.Ballot()
	if body.Prediction == nil || *body.Prediction < 0 || *body.Prediction >= len(choices) {
		return nil, problem.New(http.StatusUnprocessableEntity, "choose a prediction first")
	}

	c.changing.Lock()
	defer c.changing.Unlock()
	if err := c.makeRoom(w, r); err != nil {
		return nil, err
	}
	c.stopLoad()
	c.stopRun()
	id := rand.Text()
	return map[string]string{"id": id}, c.spawnRun(id, lab, choices[*body.Prediction])
}

func (c *console) spawnRun(id string, lab *spec.Lab, predicted string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(c.life)
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, "run", lab.Name, "--json", "--data="+c.Dir, "--out="+c.Reports)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	if err := c.group.Start(cmd); err != nil {
		stop()
		return err
	}
	run := &labRun{id: id, lab: lab, predicted: predicted, stop: stop, done: make(chan struct{})}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.run, c.lastEnd = run, nil

	go c.followVariants(ctx, run)
	go func() {
		defer close(run.done)
		defer stop()
		_ = cmd.Wait() // what it printed says how it went
		end := c.endOf(run, &stdout, stderr.String(), ctx.Err() != nil)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.run, c.lastEnd = nil, &end
	}()
	return nil
}

// endOf reads what a run printed, and saves the prediction beside its result.
func (c *console) endOf(run *labRun, stdout *bytes.Buffer, stderr string, stopped bool) runEnd {
	end := runEnd{ID: run.id, Lab: run.lab.Name}
	results, err := result.Read(stdout)
	switch _, why, _ := strings.Cut("\n"+stderr, "\nlab: "); {
	case err == nil && results[0].Report != "":
		end.Result = strings.TrimSuffix(filepath.Base(results[0].Report), ".html")
		if err := c.savePrediction(end.Result, run.predicted); err != nil {
			end.Trouble = fmt.Sprintf("Your prediction could not be saved: %v", err)
		}
	case stopped:
		end.Trouble = fmt.Sprintf("The lab %s was stopped, so it has no result.", end.Lab)
	default:
		end.Trouble = fmt.Sprintf("The lab %s has no result: %s", end.Lab, cmp.Or(strings.TrimSpace(why), "its process ended and gave no reason."))
	}
	return end
}

// running returns the run that has not ended, or nil.
func (c *console) running() *labRun {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.run
}

func (c *console) stopRun() {
	if run := c.running(); run != nil {
		run.stop()
		<-run.done
	}
}

// endRun leaves the live stack's settings alone, which a reset would not.
func (c *console) endRun(w http.ResponseWriter, r *http.Request) (any, error) {
	c.changing.Lock()
	defer c.changing.Unlock()
	if c.running() == nil {
		return empty, nil
	}
	if err := c.ask(w, r); err != nil {
		return nil, err
	}
	c.stopRun()
	return empty, nil
}
