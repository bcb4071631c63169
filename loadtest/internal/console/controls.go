package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/live"
	"headroom/loadtest/internal/spec"
	"headroom/services/platform/httpserver"
	"headroom/services/platform/problem"
)

// MostRate is the ceiling of each stream, in requests a second.
const MostRate = 200

// requests has the kind of request of each stream that the console can send.
var requests = map[string]string{"checkout": "checkout", "reads": "read", "summaries": "summary"}

func streamNames() []string { return slices.Sorted(maps.Keys(requests)) }

func (c *console) controlRoutes(mux *http.ServeMux) {
	api{
		"GET /api/catalog":    c.catalog,
		"GET /api/state":      c.state,
		"GET /api/diagnosis":  c.diagnosis,
		"PATCH /api/settings": c.patch,
		"PUT /api/load":       c.setLoad,
		"POST /api/reset":     c.reset,
		"POST /api/lost":      c.restoreLost,
		"DELETE /api/lost":    c.forgetLost,
	}.addTo(mux)
}

func (c *console) patch(w http.ResponseWriter, r *http.Request) (any, error) {
	var values map[string]string
	if err := httpserver.ReadJSON(w, r, &values); err != nil {
		return nil, err
	}
	for name, value := range values {
		if _, err := catalog.Parse(name, value); err != nil {
			return nil, problem.New(http.StatusUnprocessableEntity, "%v", err)
		}
	}
	if live.Current(c.Dir).Secret() {
		return nil, refusal(live.ErrSecret)
	}
	return empty, refusal(c.apply(r.Context(), values))
}

// setLoad takes a rate for each stream. One that is left out is not sent.
func (c *console) setLoad(w http.ResponseWriter, r *http.Request) (any, error) {
	var rates map[string]int
	if err := httpserver.ReadJSON(w, r, &rates); err != nil {
		return nil, err
	}
	var streams []spec.Stream
	for _, name := range slices.Sorted(maps.Keys(rates)) {
		if requests[name] == "" || rates[name] < 0 || rates[name] > MostRate {
			return nil, problem.New(http.StatusUnprocessableEntity, "a load gives each of %v a rate from 0 to %d", streamNames(), MostRate)
		}
		if rates[name] > 0 {
			streams = append(streams, spec.Stream{Name: name, Request: requests[name], Rate: float64(rates[name]), Deadline: 2 * time.Second})
		}
	}

	c.changing.Lock()
	defer c.changing.Unlock()
	l, m := c.current()
	var err error
	switch {
	case m != nil:
		return nil, refusal(errors.New("a mystery sends its own load; press Reset to end the mystery"))
	case len(streams) == 0:
		c.stopLoad()
		c.forgetStopped()
		return empty, nil
	case l == nil:
		if l, err = c.startLoad(live.KindConsole, func() error { return nil }); err != nil {
			return nil, refusal(err)
		}
	}
	c.mu.Lock()
	l.rates = rates
	c.mu.Unlock()
	return empty, refusal(l.replace(streams))
}

// reset does what lab reset does, and also ends a lab run that the console started.
func (c *console) reset(w http.ResponseWriter, r *http.Request) (any, error) {
	c.changing.Lock()
	defer c.changing.Unlock()
	if err := c.ask(w, r); err != nil {
		return nil, err
	}
	c.stopLoad()
	c.stopRun()
	c.forgetStopped()
	c.keeper.forget()
	c.watcher.forgetRestarts()
	// A hold puts its settings back as it ends, and so waits for a service that hangs.
	stopping, cancel := context.WithTimeout(r.Context(), patchTime)
	defer cancel()
	_, stopErr := live.StopCurrent(stopping, c.Dir)
	err := c.applyStarted(r.Context())

	c.mu.Lock()
	defer c.mu.Unlock()
	c.resets++
	if errors.As(err, new(silentError)) {
		err = fmt.Errorf("%w; the other services were reset", err)
	}
	return empty, refusal(cmp.Or(err, stopErr))
}

func (c *console) forgetStopped() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopped = stoppedLoad{}
}
