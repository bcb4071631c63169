package console

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/live"
	"headroom/loadtest/internal/mystery"
	"headroom/loadtest/internal/observe"
	"headroom/loadtest/internal/result"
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
