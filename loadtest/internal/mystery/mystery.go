// Package mystery draws incidents for a learner to diagnose and mend.
package mystery

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/spec"
)

// MostSeed keeps a seed short enough to read out.
const MostSeed = 999_999

// targetShare is the share of a stream that must succeed.
const targetShare = 0.9

// An Incident is a stack in trouble.
type Incident struct {
	// Story is all that the learner is told.
	Story    string
	Settings map[string]string
	Streams  []spec.Stream

	Resource string
	Cause    diagnose.Cause
	// Misleading is true if the story and the longest queue point somewhere else.
	Misleading bool
	// Mend is one way out, and Target the goodput that counts as mended.
	Mend   map[string]string
	Target float64

	trial trial
}

// Draw returns the incident of a seed, which is the same on every machine. Seeds that follow each
// other give different kinds.
func Draw(seed uint64) Incident {
	incident := kinds[seed%uint64(len(kinds))](dice{rand.New(rand.NewPCG(seed, 0))})
	if incident.Target == 0 {
		for _, s := range incident.Streams {
			incident.Target += targetShare * s.Rate
		}
	}
	return incident
}

// Kinds is how many kinds of incident there are.
func Kinds() int { return len(kinds) }

// All returns every live setting as the incident has it.
func (i Incident) All() map[string]string {
	all := catalog.Defaults()
	maps.Copy(all, Quiet())
	maps.Copy(all, i.Settings)
	return all
}

// Quiet returns the settings to apply first, so that no service logs the incident's.
func Quiet() map[string]string {
	quiet := map[string]string{}
	for _, service := range catalog.Services {
		quiet[service.Name+".log.level"] = "warn"
	}
	return quiet
}

// Tampered names a setting of the outside world that is no longer as the incident made it, or is empty.
func (i Incident) Tampered(now map[string]string) string {
	for _, name := range i.changed(now) {
		if IsWorld(name) {
			return name
		}
	}
	return ""
}

// IsWorld reports whether a setting stands for something that an engineer on call could not change:
// a provider's behaviour, or an injected fault.
func IsWorld(name string) bool {
	return strings.Contains(name, ".fault.") ||
		slices.ContainsFunc(catalog.Services, func(s catalog.Service) bool { return s.Stub && strings.HasPrefix(name, s.Name+".") })
}

func stream(name, request string, rate int) spec.Stream {
	return spec.Stream{Name: name, Request: request, Rate: float64(rate), Deadline: 2 * time.Second}
}
