package console

import (
	"net/http"
	"time"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/live"
	"headroom/loadtest/internal/mystery"
	"headroom/services/platform/envconfig"
)

// catalog is what does not change while the stack is up.
func (c *console) catalog(http.ResponseWriter, *http.Request) (any, error) {
	type declaration struct {
		envconfig.Declaration
		World bool `json:"world"`
	}
	var declarations []declaration
	for _, d := range catalog.Declarations() {
		declarations = append(declarations, declaration{d, mystery.IsWorld(d.Name)})
	}
	return struct {
		Settings []declaration `json:"settings"`
		Links    any           `json:"links"`
		Streams  []string      `json:"streams"`
		MostRate int           `json:"most_rate"`
		labsCatalog
		mysteryCatalog
	}{declarations, c.Stack.Links, streamNames(), MostRate, c.labsCatalog(), newMysteryCatalog()}, nil
}

// A state is what the page asks for twice a second. page/types.js has its twin.
type state struct {
	snapshot
	labsState
	mysteryState
	Kind    string `json:"kind"`
	Lab     string `json:"lab"`
	Variant string `json:"variant"`
	// Settings is nil while they are a mystery's secret.
	Settings map[string]string `json:"settings"`
	// Started has what Reset returns to, for each setting where that is not the default.
	Started map[string]string `json:"started"`
	Load    map[string]int    `json:"load"`
	// Background is true while the traffic is the background's.
	Background bool `json:"background"`
	// Trouble is why the console's last load ended by itself, and StoppedLoad the rates that it had.
	Trouble     string         `json:"trouble"`
	StoppedLoad map[string]int `json:"stopped_load"`
	Lost        []loss         `json:"lost"`
	// Resets counts them, so that every open page learns of one.
	Resets int `json:"resets"`
	// Instance changes when the console restarts.
	Instance string `json:"instance"`
	// Locked is true if the request lacks the token that changes need.
	Locked bool `json:"locked"`
}

func (c *console) state(_ http.ResponseWriter, r *http.Request) (any, error) {
	activity := live.Current(c.Dir)
	c.keeper.follow(activity)
	s := state{snapshot: c.watcher.look(c.life, activity.Loaded(c.Stack)), Load: map[string]int{}, Locked: c.Token != "" && !c.hasToken(r)}
	if activity != nil {
		s.Kind, s.Lab, s.Variant = activity.Kind, activity.Lab, activity.Variant
	}
	s.Instance = c.instance
	s.Background = activity == nil && c.BackgroundK6 != ""
	s.Settings, s.Lost = c.keeper.settings(), c.keeper.losses()
	s.Started = c.keeper.started()
	for name, usual := range catalog.Defaults() {
		if s.Started[name] == usual {
			delete(s.Started, name)
		}
	}
	// Asked again, since a mystery may have begun during the reading.
	if live.Current(c.Dir).Secret() {
		s.Settings = nil
		for i := range s.Lost {
			s.Lost[i].Settings = nil
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.load != nil {
		s.Load = c.load.rates
	}
	s.labsState, s.mysteryState = c.labsState(activity), c.mysteryState()
	if s.Kind == live.KindRun || s.Kind == live.KindHold {
		c.stopped = stoppedLoad{} // another load has taken its place
	}
	s.Trouble, s.StoppedLoad, s.Resets = c.stopped.why, c.stopped.rates, c.resets
	return s, nil
}

const diagnosisTime = 2 * time.Second

func (c *console) diagnosis(_ http.ResponseWriter, r *http.Request) (any, error) {
	diagnosis, err := live.Diagnose(r.Context(), c.Dir, c.Stack, diagnosisTime)
	return diagnosis, refusal(err)
}
