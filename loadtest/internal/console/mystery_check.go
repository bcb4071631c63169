package console

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"time"

	"headroom/loadtest/internal/live"
	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/machine"
	"headroom/loadtest/internal/mystery"
	"headroom/loadtest/internal/observe"
	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/spec"
)

// tallies count a load's requests by stream, since they were last taken.
type tallies struct {
	mu       sync.Mutex
	byStream map[int]mystery.Tally
}

func (t *tallies) add(s load.Sample) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byStream == nil {
		t.byStream = map[int]mystery.Tally{}
	}
	tally := t.byStream[s.Stream]
	tally.Ended++
	if s.Outcome == load.Good {
		tally.Good++
	}
	t.byStream[s.Stream] = tally
}

func (t *tallies) take() map[int]mystery.Tally {
	t.mu.Lock()
	defer t.mu.Unlock()
	taken := t.byStream
	t.byStream = nil
	return taken
}

func (c *console) checkMystery(_ http.ResponseWriter, r *http.Request) (any, error) {
	l, m := c.current()
	if m == nil {
		return nil, errNoMystery
	}
	if live.Current(c.Dir).Secret() {
		return nil, refusal(live.ErrSecret)
	}
	if !m.checking.TryLock() {
		return nil, refusal(errors.New("somebody is checking this mystery already; wait for the result"))
	}
	defer m.checking.Unlock()
	recovery, err := m.Check(func(as mystery.Incident) (mystery.Measurement, error) { return c.measureAs(r.Context(), l, m, as) })
	if _, now := c.current(); now != m {
		return nil, errNoMystery
	}
	if err != nil {
		return nil, refusal(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	m.known.Recovery = &recovery
	return recovery, nil
}

// measureAs gives the stack the fault of as while it measures, and then the mystery's own again.
func (c *console) measureAs(ctx context.Context, l *ownLoad, m *openMystery, as mystery.Incident) (measured mystery.Measurement, err error) {
	if restarted, err := c.orderRestarted(ctx, m); restarted || err != nil {
		return mystery.Measurement{Restarted: restarted}, err
	}
	worse, usual := maps.Clone(as.Settings), map[string]string{}
	maps.DeleteFunc(worse, func(name, value string) bool { return m.Settings[name] == value })
	for name := range worse {
		usual[name] = m.Settings[name]
	}
	defer func() { err = errors.Join(err, c.applyDuring(m, usual)) }()
	if err := c.applyDuring(m, worse); err != nil {
		return measured, err
	}
	if measured, err = c.measure(ctx, l, as); err != nil {
		return measured, err
	}
	measured.Restarted, err = c.orderRestarted(ctx, m)
	return measured, err
}

// applyDuring changes nothing once the mystery has ended, so that a check cannot undo a reset.
func (c *console) applyDuring(m *openMystery, values map[string]string) error {
	m.world.Lock()
	defer m.world.Unlock()
	if m.ended || len(values) == 0 {
		return nil
	}
	return c.apply(c.life, values)
}

// measure waits first, until the requests from before the latest change have ended.
func (c *console) measure(ctx context.Context, l *ownLoad, incident mystery.Incident) (measured mystery.Measurement, err error) {
	const drain, length = 2 * time.Second, 3 * time.Second
	if measured.Before, err = c.untamperedSettings(ctx, incident); err != nil {
		return measured, err
	}
	neighbours, disconnect := machine.Attached(ctx, c.Stack)
	defer disconnect()
	monitor, err := machine.Start(ctx, neighbours...)
	if err != nil {
		return measured, err
	}
	began := time.Now()
	defer func() { measured.Conditions = monitor.Stop(began) }()
	select {
	case <-time.After(drain):
	case <-ctx.Done():
		return measured, ctx.Err()
	}
	l.tallies.take()
	start := time.Now()
	if measured.Observation, err = observe.Watch(ctx, c.Stack, length); err != nil {
		return measured, err
	}
	measured.Streams, measured.Goodput = mystery.Goodput(incident.Streams, l.tallies.take(), time.Since(start))
	measured.Window = spec.Window{From: start.Sub(began), To: time.Since(began)}
	measured.After, err = c.untamperedSettings(ctx, incident)
	return measured, err
}

func (c *console) untamperedSettings(ctx context.Context, incident mystery.Incident) (map[string]string, error) {
	all, err := c.Stack.SettingsOfAll(ctx)
	if err != nil {
		return nil, err
	}
	now := map[string]string{}
	for name, values := range all {
		if now[name] = values[0]; len(values) > 1 {
			return nil, fmt.Errorf("the replicas have different values of %s, because one has restarted; start the mystery again", name)
		}
	}
	if name := incident.Tampered(now); name != "" {
		return nil, fmt.Errorf("%s belongs to the outside world; put it back to %s, and change only our own settings", name, incident.All()[name])
	}
	return now, nil
}

// orderStart is the latest start of a replica of order, so it changes when any of them restarts.
func (c *console) orderStart(ctx context.Context) (float64, error) {
	metrics, err := scrape.Read(ctx, c.Stack, "order")
	return metrics.Sum(scrape.StartTime), err
}

// noteOrder records which processes of order have the settings of the mystery, if one is on.
func (c *console) noteOrder(ctx context.Context) error {
	_, m := c.current()
	if m == nil {
		return nil
	}
	start, err := c.orderStart(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil {
		m.orderStart = start
	}
	return err
}

func (c *console) orderRestarted(ctx context.Context, m *openMystery) (bool, error) {
	start, err := c.orderStart(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	return err == nil && start != m.orderStart, err
}
