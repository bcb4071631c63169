package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/live"
	"headroom/loadtest/internal/machine"
	"headroom/loadtest/internal/mystery"
	"headroom/loadtest/internal/observe"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
	"headroom/services/platform/httpserver"
	"headroom/services/platform/problem"
)

var errNoMystery = refusal(errors.New("no mystery is on; start one first"))

func (c *console) answerMystery(w http.ResponseWriter, r *http.Request) (any, error) {
	var guess mystery.Guess
	if err := httpserver.ReadJSON(w, r, &guess); err != nil {
		return nil, err
	}
	if err := guess.Validate(); err != nil {
		return nil, problem.New(http.StatusUnprocessableEntity, "%v", err)
	}

	c.changing.Lock()
	defer c.changing.Unlock()
	l, m := c.current()
	if m == nil {
		return nil, errNoMystery
	}
	if m.known.Guess != nil {
		return nil, refusal(errors.New("this mystery already has an answer; mend it, and then check your fix"))
	}
	observation, err := c.watchIncident(r.Context())
	if err == nil {
		err = l.lease.Publish(strconv.FormatUint(m.known.Seed, 10), live.Answered, nil)
	}
	if err != nil {
		return nil, refusal(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	m.known.Guess, m.known.Truth = &guess, &mystery.Guess{Resource: m.Resource, Cause: m.Cause.Name}
	m.known.Diagnosis, m.known.Settings, m.known.Target = new(diagnose.Of(observation)), m.Settings, m.Target
	m.known.RuledOut = m.RuleOut(guess, observation)
	return m.shown(), nil
}

// watchIncident looks again while nothing is full, because an answer may come before the load has begun.
func (c *console) watchIncident(ctx context.Context) (result.Observation, error) {
	const mostLooks = 3
	for looks := 1; ; looks++ {
		o, err := observe.WatchSteady(ctx, c.Stack, diagnosisTime)
		if err != nil || mystery.ShowsTrouble(o) || looks == mostLooks {
			return o, err
		}
	}
}

func (c *console) checkMystery(_ http.ResponseWriter, r *http.Request) (any, error) {
	l, m := c.current()
	if m == nil {
		return nil, errNoMystery
	}
	if live.Current(c.Dir).Secret() {
		return nil, refusal(live.ErrSecret)
	}
	recovery, err := m.Check(func() (mystery.Measurement, error) { return c.measureRecovery(r.Context(), l, m) })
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

// measureRecovery waits first, or the old queue's last answers would pass for goodput.
func (c *console) measureRecovery(ctx context.Context, l *ownLoad, m *openMystery) (measured mystery.Measurement, err error) {
	const drain, measure = 2 * time.Second, 3 * time.Second
	if measured.Before, err = c.untamperedSettings(ctx, m); err != nil {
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
	good, start := l.good.Load(), time.Now()
	if measured.Observation, err = observe.Watch(ctx, c.Stack, measure); err != nil {
		return measured, err
	}
	measured.Goodput = float64(l.good.Load()-good) / time.Since(start).Seconds()
	measured.Window = spec.Window{From: start.Sub(began), To: time.Since(began)}
	measured.After, err = c.untamperedSettings(ctx, m)
	return measured, err
}

func (c *console) untamperedSettings(ctx context.Context, m *openMystery) (map[string]string, error) {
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
	if name := m.Tampered(now); name != "" {
		return nil, fmt.Errorf("%s belongs to the outside world; put it back to %s, and change only our own settings", name, m.All()[name])
	}
	return now, nil
}
