package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"headroom/loadtest/internal/figures"
	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/observe"
	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack"
)

const (
	scrapeEvery   = 250 * time.Millisecond
	progressEvery = 500 * time.Millisecond
	// k6Grace is how long k6 may take, beyond the load, to make its VUs and to exit.
	k6Grace = 5 * time.Minute
)

// load runs k6, and beside it the faults, the scrapes and the progress line. These count time from
// the moment that k6 reports, since making VUs takes anything from a blink to many seconds.
func (t *trial) load(ctx context.Context, running *stack.Running) error {
	ctx, cancel := context.WithTimeout(ctx, t.plan.Duration+k6Grace)
	defer cancel()
	s := running.Stack
	database, err := s.WatchDatabase(ctx)
	if err != nil {
		return err
	}
	defer database.Close(ctx)
	readers := make([]func() (observe.Finding, error), len(t.job.Lab.Inspect))

	group, ctx := errgroup.WithContext(ctx)
	watching, stopWatching := context.WithCancel(ctx)
	onStart := func(start time.Time) {
		t.start = start
		group.Go(func() error { return t.injectFaults(ctx, running, start) })
		for i, name := range t.job.Lab.Inspect {
			group.Go(func() (err error) {
				readers[i], err = observe.Probes[name].Take(ctx, s, start, t.job.Profile.Windows[0])
				return err
			})
		}
		group.Go(func() error { t.watchForDiagnosis(ctx, s, start); return nil })
		watch := func(interval time.Duration, look func()) {
			group.Go(func() error { every(watching, interval, look); return nil })
		}
		for _, service := range t.job.scraped() {
			watch(scrapeEvery, func() {
				// A missed scrape is a gap in the figures. A dead service is noticed elsewhere.
				if service == figures.Postgres {
					_ = database.Use(watching, func(conn *pgx.Conn) error { return t.recording.ScrapePostgres(watching, conn, start) })
				} else if metrics, err := scrape.Read(watching, s, service); err == nil {
					t.recording.AddScrape(service, time.Since(start), metrics)
				}
			})
		}
		watch(progressEvery, func() { t.showProgress(time.Since(start)) })
	}
	group.Go(func() error {
		defer stopWatching()
		return t.send(ctx, s, load.Load{
			Streams: t.plan.Streams, Duration: t.plan.Duration, OnStart: onStart, OnSample: t.recording.AddSample,
			OnStall: func(stall load.Stall) { t.k6Stalls = append(t.k6Stalls, stall) },
		})
	})
	if err := group.Wait(); err != nil {
		return err
	}
	return t.addFindings(readers)
}

// watchForDiagnosis watches the end of the first window. It stops a little early, since the
// window may end with the load.
func (t *trial) watchForDiagnosis(ctx context.Context, s *stack.Stack, start time.Time) {
	const margin = 300 * time.Millisecond
	longest := 3 * time.Second
	if t.plan.Random() { // a short look may see only a lull, or only a burst
		longest = 15 * time.Second
	}
	w := t.job.Profile.Windows[0]
	length := min(longest, w.To-w.From-margin)
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(start.Add(w.To - margin - length))):
		if observation, err := observe.Watch(ctx, s, length); err == nil {
			t.observation = &observation
		}
	}
}

func (t *trial) addFindings(readers []func() (observe.Finding, error)) error {
	for i, name := range t.job.Lab.Inspect {
		finding, err := readers[i]()
		if err != nil {
			return fmt.Errorf("inspecting %s: %w", name, err)
		}
		if finding.Evidence.Text != "" {
			t.evidence = append(t.evidence, finding.Evidence)
		}
		for j, figure := range observe.Probes[name].Figures {
			t.recording.AddFact("inspect."+figure, finding.Values[j])
		}
	}
	return nil
}

// send runs k6, in view of the observer if there is one.
func (t *trial) send(ctx context.Context, s *stack.Stack, l load.Load) error {
	if t.observer == nil {
		return t.k6.RunOn(ctx, s, l)
	}
	l, end, err := t.observer.Observe(t.job.Lab.Name, t.variant.Name, s, l)
	if err != nil {
		return err
	}
	return errors.Join(t.k6.RunOn(ctx, s, l), end())
}

// every calls f now and at each interval, until ctx ends.
func every(ctx context.Context, interval time.Duration, f func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		f()
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (t *trial) showProgress(elapsed time.Duration) {
	elapsed = min(elapsed, t.plan.Duration)
	if elapsed < time.Second {
		return
	}
	now := t.recording.Measured(0, spec.Window{From: elapsed - time.Second, To: elapsed})
	t.progress.status("%s: %.0f of %.0f s, %s %.0f/s good, %.0f shed, %.0f pending, %.0f failed", t.variant.Name,
		elapsed.Seconds(), t.plan.Duration.Seconds(), t.plan.Streams[0].Name, now.Goodput, now.Shed, now.Pending, now.Failed)
}
