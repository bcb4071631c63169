// Package drill finds the labs' faults in somebody's own service, from outside. It stands in for each
// dependency, makes it slow, hung and failing under steady load, and records the answers, the calls
// and the database's sessions. The files named cause_*.go reason from that record alone.
package drill

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/result"
)

// Options are what a drill needs besides its file.
type Options struct {
	K6 load.Driver
	// Progress, if set, is told of each step.
	Progress func(line string)
}

// runner owns the instruments of one drill.
type runner struct {
	*file.Drill
	Options
	// streams are the file's requests, and then the health route if there is one.
	streams  []file.Request
	standIns []*standIn
	database *sessions // nil if the file names none
}

// Run drills each dependency in turn. An error is one of set-up, or the context's.
func Run(ctx context.Context, d *file.Drill, options Options) (*result.Drill, error) {
	started := time.Now()
	r := &runner{Drill: d, Options: options, streams: slices.Clone(d.Requests)}
	if d.Health != "" {
		r.streams = append(r.streams, healthRequest(d.Health))
	}
	records, err := r.run(ctx, started)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, errors.New(d.Redact(err.Error()))
	}
	found := judge(d, records)
	found.Started, found.Seconds = started, time.Since(started).Seconds()
	return found, nil
}

func (r *runner) run(ctx context.Context, started time.Time) (records []*record, err error) {
	for _, dependency := range r.Dependencies {
		s, err := startStandIn(ctx, dependency)
		if err != nil {
			return nil, err
		}
		defer s.close()
		r.standIns = append(r.standIns, s)
	}
	if r.Database != "" {
		if r.database, err = watchSessions(ctx, r.Database, r.Redact); err != nil {
			return nil, err
		}
		defer r.database.stop()
	}
	if err := r.warmUp(ctx); err != nil {
		return nil, err
	}
	uses, err := r.learn(ctx)
	if err != nil {
		return nil, err
	}
	for i := range r.Dependencies {
		recorded, err := r.disturb(ctx, i, uses, started)
		if err != nil {
			return nil, err
		}
		records, started = append(records, recorded), time.Now()
	}
	return records, nil
}

func (r *runner) say(format string, args ...any) {
	if r.Progress != nil {
		r.Progress(r.Redact(fmt.Sprintf(format, args...)))
	}
}

func (r *runner) send(ctx context.Context, streams []file.Request) (*traffic, error) {
	return startTraffic(ctx, r.K6, streams, clientDeadline(r.TimeoutWithin))
}

// pause fails if the load ends meanwhile, as it does with its context.
func pause(t *traffic, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-t.done:
		if err := t.stop(); err != nil {
			return err
		}
		return errors.New("the load ended early")
	}
}

// pauseUntil asks done at each interval, and reports whether it said yes before the deadline.
func pauseUntil(t *traffic, deadline time.Time, interval time.Duration, done func() bool) (bool, error) {
	for !done() {
		if time.Now().After(deadline) {
			return false, nil
		}
		if err := pause(t, interval); err != nil {
			return false, err
		}
	}
	return true, nil
}
