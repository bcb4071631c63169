package console

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"time"

	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/live"
	"headroom/loadtest/internal/mystery"
	"headroom/services/platform/httpserver"
	"headroom/services/platform/problem"
)

func (c *console) mysteryRoutes(mux *http.ServeMux) {
	api{
		"POST /api/mystery":        c.startMystery,
		"POST /api/mystery/answer": c.answerMystery,
		"POST /api/mystery/check":  c.checkMystery,
		"POST /api/mystery/end":    c.endMystery,
	}.addTo(mux)
}

// mysteryCatalog is the Mystery panel's part of the catalog.
type mysteryCatalog struct {
	Resources []string `json:"resources"`
	Causes    any      `json:"causes"`
}

func newMysteryCatalog() mysteryCatalog {
	return mysteryCatalog{Resources: mystery.Resources(), Causes: diagnose.Faults}
}

// mysteryState is the Mystery panel's part of the state.
type mysteryState struct {
	Mystery *mystery.View `json:"mystery"`
}

// mysteryState is called with mu held.
func (c *console) mysteryState() (part mysteryState) {
	if c.load != nil {
		part.Mystery = c.load.mystery.shown()
	}
	return part
}

// An openMystery is the incident that is on, and what the learner knows of it.
type openMystery struct {
	mystery.Incident
	// The console's mu guards these.
	known      mystery.View
	orderStart float64

	// checking is held for the whole of a check, because a check makes the fault worse for a while.
	checking sync.Mutex
	// world guards ended, and is held while a check changes the fault.
	world sync.Mutex
	ended bool
}

func (m *openMystery) shown() *mystery.View {
	if m == nil {
		return nil
	}
	return new(m.known)
}

func (c *console) startMystery(w http.ResponseWriter, r *http.Request) (any, error) {
	var body struct {
		Seed *int64 `json:"seed"`
	}
	if err := httpserver.ReadJSON(w, r, &body); err != nil {
		return nil, err
	}
	seed := rand.Uint64N(1000)
	if body.Seed != nil {
		if seed = uint64(*body.Seed); seed > mystery.MostSeed {
			return nil, problem.New(http.StatusUnprocessableEntity, "a seed is a whole number from 0 to %d", mystery.MostSeed)
		}
	}
	m := &openMystery{Incident: mystery.Draw(seed)}
	m.known = mystery.View{Seed: seed, Story: m.Story, Started: time.Now()}
	first := m.shown()

	c.changing.Lock()
	defer c.changing.Unlock()
	if err := c.makeRoom(w, r); err != nil {
		return nil, err
	}
	l, err := c.startLoad(live.KindMystery, func() error {
		m.world.Lock()
		defer m.world.Unlock()
		m.ended = true
		if c.life.Err() != nil && !c.Stack.Attached {
			return nil // the services are stopping too
		}
		return c.applyStarted(context.WithoutCancel(c.life))
	})
	if err != nil {
		return nil, refusal(err)
	}
	c.mu.Lock()
	l.mystery = m
	c.mu.Unlock()

	err = l.lease.Publish(strconv.FormatUint(seed, 10), "", nil)
	if err == nil && c.Stack.Attached {
		time.Sleep(1200 * time.Millisecond) // until Prometheus knows, so that Grafana marks no setting
	}
	if err == nil {
		err = errors.Join(c.noteOrder(c.life), c.apply(c.life, mystery.Quiet()), c.apply(c.life, m.All()), l.replace(m.Streams))
	}
	if err != nil {
		c.stopLoad()
	}
	return first, refusal(err)
}

// endMystery leaves any other load alone, since the page that asks may be out of date.
func (c *console) endMystery(w http.ResponseWriter, r *http.Request) (any, error) {
	c.changing.Lock()
	defer c.changing.Unlock()
	if _, m := c.current(); m == nil {
		return empty, nil
	}
	if err := c.ask(w, r); err != nil {
		return nil, err
	}
	c.stopLoad()
	return empty, nil
}
