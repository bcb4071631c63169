package mystery

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/result"
)

// A Guess names what ran out, and why.
type Guess struct {
	Resource string `json:"resource"`
	Cause    string `json:"cause"`
}

// A View is as much of an incident as the learner may know.
type View struct {
	Seed  uint64 `json:"seed"`
	Story string `json:"story"`
	// Started tells two mysteries of one seed apart.
	Started time.Time `json:"started,omitzero"`
	// The rest is set once they have answered. Settings are those that the incident changed.
	Guess     *Guess            `json:"guess,omitempty"`
	Truth     *Guess            `json:"truth,omitempty"`
	Diagnosis *result.Diagnosis `json:"diagnosis,omitempty"`
	Settings  map[string]string `json:"settings,omitempty"`
	Target    float64           `json:"target,omitempty"`
	// RuledOut has the measurements that speak against a wrong guess.
	RuledOut []string `json:"ruled_out,omitempty"`
	// Recovery is the result of the latest check.
	Recovery *Recovery `json:"recovery,omitempty"`
}

// Resources lists what a guess may name.
func Resources() []string {
	order := catalog.Services[slices.IndexFunc(catalog.Services, func(s catalog.Service) bool { return s.Name == "order" })]
	var names []string
	for _, g := range order.Gates {
		names = append(names, g.Name)
	}
	slices.Sort(names)
	return names
}

// Validate refuses a name that does not exist, so that a typing mistake does not use up the answer.
func (g Guess) Validate() error {
	causes := []string{diagnose.Healthy.Name}
	for _, cause := range diagnose.Faults {
		causes = append(causes, cause.Name)
	}
	if !slices.Contains(Resources(), g.Resource) {
		return fmt.Errorf("%.40q is not a resource; they are %s", g.Resource, strings.Join(Resources(), ", "))
	}
	if !slices.Contains(causes, g.Cause) {
		return fmt.Errorf("%.40q is not a cause; they are %s", g.Cause, strings.Join(causes, ", "))
	}
	return nil
}
