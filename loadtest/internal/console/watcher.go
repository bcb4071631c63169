package console

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"headroom/loadtest/internal/observe"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/stack"
)

const (
	// Every page shares one reading, and none is taken while no page is open.
	freshFor = 300 * time.Millisecond
	rateSpan = 1600 * time.Millisecond
	// After a longer gap, the reading before it says nothing of the present.
	longestGap = 5 * time.Second
	// A slow service must not hold up the picture.
	readTime = 900 * time.Millisecond
)

// A snapshot is the stack now: counts of this instant, and rates of the last second or so.
type snapshot struct {
	Gates []gateState `json:"gates"`
	// Down and Restarted name services, and PostgreSQL.
	Down      []string `json:"down"`
	Restarted []string `json:"restarted"`
	// Traffic is that of all streams together.
	Traffic traffic         `json:"traffic"`
	Streams []streamTraffic `json:"streams"`
}

type gateState struct {
	result.ObservedGate
	Full bool `json:"full"`
}

type reading struct {
	at     time.Time
	sample observe.Sample
	load   scrape.Metrics
}

type watcher struct {
	keeper   *keeper
	database *databaseProbe
	stale    atomic.Bool
	own      string // the URL of this port, which relays k6's view

	mu       sync.Mutex
	watched  string // order's address in the stack that the readings are of
	readings []reading
	restarts restarts
	latest   snapshot
	ended    time.Time // when the latest reading was complete
}

// refresh makes the next look take a new reading.
func (w *watcher) refresh() { w.stale.Store(true) }

// forgetRestarts makes the processes of the next reading the first that were seen.
func (w *watcher) forgetRestarts() {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.restarts)
	w.refresh()
}

func (w *watcher) look(ctx context.Context, s *stack.Stack) snapshot {
	w.mu.Lock()
	defer w.mu.Unlock()
	if order := s.Services["order"].Admin; order != w.watched {
		w.watched, w.readings, w.restarts = order, nil, restarts{}
	}
	if !w.stale.Swap(false) && len(w.readings) > 0 && time.Since(w.ended) < freshFor {
		return w.latest
	}

	var database databaseHealth
	if s.Database == w.database.url { // a lab run counts the connections to its own
		database = w.database.latest(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()
	now := reading{at: time.Now()}
	var reads sync.WaitGroup
	reads.Go(func() { now.load = readLoad(ctx, w.own) })
	reads.Go(func() { now.sample = observe.Take(ctx, s, nil) })
	w.keeper.read(ctx)
	reads.Wait()

	// A rate needs two readings, however long a service that hangs makes each of them.
	for len(w.readings) > 0 && now.at.Sub(w.readings[0].at) > rateSpan && (len(w.readings) > 1 || now.at.Sub(w.ended) > longestGap) {
		w.readings = w.readings[1:]
	}
	w.readings, w.ended = append(w.readings, now), time.Now()
	var samples []observe.Sample
	for _, r := range w.readings {
		samples = append(samples, r.sample)
	}
	recent := observe.Summarise(samples)
	w.latest.Gates = []gateState{}
	for _, instant := range observe.Summarise(samples[len(samples)-1:]).Gates {
		if i := slices.IndexFunc(recent.Gates, func(g result.ObservedGate) bool { return g.Name() == instant.Name() }); i >= 0 {
			recent.Gates[i].InUse, recent.Gates[i].Waiting = instant.InUse, instant.Waiting
		}
	}
	for _, g := range recent.Gates {
		w.latest.Gates = append(w.latest.Gates, gateState{g, g.Full()})
	}
	w.latest.Down, w.latest.Restarted = w.health(recent, now.sample, database)
	first := w.readings[0]
	w.latest.Traffic, w.latest.Streams = trafficBetween(first.load, now.load, now.at.Sub(first.at))
	return w.latest
}

// health names what does not answer, and what has just restarted. The caller holds mu.
func (w *watcher) health(recent result.Observation, now observe.Sample, database databaseHealth) (down, restarted []string) {
	down = []string{}
	if database.down {
		down = append(down, databaseName)
	}
	w.restarts.see(databaseName, database.started)
	for name, service := range recent.Services {
		if service.Down {
			down = append(down, name)
		}
		w.restarts.see(name, now.Started(name))
	}
	slices.Sort(down)
	return down, w.restarts.recent()
}
