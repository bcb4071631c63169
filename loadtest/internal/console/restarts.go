package console

import (
	"maps"
	"slices"
	"time"
)

// restartShown is how long the page names a restart.
const restartShown = 30 * time.Second

// restarts notices a process that came back too quickly for any reading to miss it.
type restarts map[string]lifetime

type lifetime struct {
	started time.Time
	// again is true if an earlier process of this name was seen.
	again bool
}

// see takes the time at which a process started, which is zero if it is unknown.
func (r restarts) see(name string, started time.Time) {
	if before, known := r[name]; started.After(before.started) {
		r[name] = lifetime{started, known}
	}
}

func (r restarts) recent() []string {
	names := []string{}
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if r[name].again && time.Since(r[name].started) < restartShown {
			names = append(names, name)
		}
	}
	return names
}
