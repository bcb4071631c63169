package run

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/figures"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/spec"
	"headroom/services/platform/envconfig"
)

// Choices are what a person may change about a lab without editing it.
type Choices struct {
	// Full picks the full profile, if the lab has one.
	Full bool
	// Variants are the names of those to run; none means all.
	Variants  []string
	Overrides map[string]string
	Repeat    int
}

// Job is a lab with the choices made.
type Job struct {
	Lab       *spec.Lab
	Profile   *spec.Profile
	Variants  []spec.Variant
	Skipped   []string // the names of the other variants
	Overrides map[string]string
	Repeat    int
}

// NewJob checks the choices against the lab.
func NewJob(lab *spec.Lab, choices Choices) (*Job, error) {
	job := &Job{Lab: lab, Profile: lab.Short, Overrides: choices.Overrides, Repeat: max(1, choices.Repeat)}
	if choices.Full && lab.Full != nil {
		job.Profile = lab.Full
	}
	var names []string
	for _, v := range lab.Variants {
		names = append(names, v.Name)
		if len(choices.Variants) == 0 || slices.Contains(choices.Variants, v.Name) {
			job.Variants = append(job.Variants, v)
		} else {
			job.Skipped = append(job.Skipped, v.Name)
		}
	}
	for _, name := range choices.Variants {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("%s has no variant %q; did you mean %q?", lab.Name, name, envconfig.Nearest(name, names))
		}
	}
	for _, v := range job.Variants {
		if err := labfile.CheckTails(job.plan(v)); err != nil {
			return nil, fmt.Errorf("in variant %s of %s, %w", v.Name, lab.Name, err)
		}
	}
	if load.NeedsNginx(job.Profile.Plan.Streams) {
		if _, err := load.FindNginx(); err != nil {
			return nil, fmt.Errorf("%s: %w", lab.Name, err)
		}
	}
	return job, nil
}

// CheckDescriptors fails if the load could run a process out of file descriptors, which would
// look like a finding of the lab.
func (j *Job) CheckDescriptors(limit uint64) error {
	need := 0
	for _, v := range j.Variants {
		need = max(need, spec.Descriptors(j.plan(v).Streams))
	}
	if uint64(need) > limit {
		return fmt.Errorf("the %s profile of %s needs %d file descriptors, and the limit is %d; raise it in this shell with\n  ulimit -n %d\n"+
			"If that is refused, an administrator must raise the hard limit first", j.Profile.Name, j.Lab.Name, need, limit, need)
	}
	return nil
}

func (j *Job) plan(v spec.Variant) spec.Plan { return j.Profile.PlanFor(v, j.Overrides) }

// scraped names the services whose metrics the lab uses. Scraping the rest would only cost CPU.
func (j *Job) scraped() []string {
	services := map[string]bool{}
	for _, gate := range j.Lab.Watch {
		service, _, _ := strings.Cut(gate, ".")
		services[service] = true
	}
	for _, figure := range j.figures() {
		services[figure.Service] = true
	}
	delete(services, "")
	return slices.Sorted(maps.Keys(services))
}

// figures are those that the lab shows or makes claims about, by name.
func (j *Job) figures() map[string]figures.Figure {
	var names []string
	for _, row := range j.Profile.Show {
		names = slices.Concat(names, row.Figures, row.Per)
	}
	for _, claim := range j.Profile.Claims {
		for _, reference := range slices.Concat(claim.Measure, claim.Per) {
			names = append(names, reference.Figure)
		}
	}
	used := figures.Of(j.Profile.Plan.Streams, j.Lab.Inspect...)
	maps.Copy(used, plannedFigures(j.Profile.Plan.Streams))
	maps.Copy(used, figures.OfSessions(j.Profile.Sessions(j.Lab.Variants)))
	maps.DeleteFunc(used, func(name string, _ figures.Figure) bool { return !slices.Contains(names, name) })
	return used
}

// differences returns the variant's value of each setting on which the lab's variants disagree.
func (j *Job) differences(v spec.Variant) map[string]string {
	inForce := func(v spec.Variant) map[string]string {
		values := maps.Clone(catalog.Defaults())
		maps.Copy(values, j.plan(v).Settings)
		return values
	}
	own, differing := inForce(v), map[string]string{}
	for _, other := range j.Lab.Variants {
		for name, text := range inForce(other) {
			// Both were checked when they were read. Parsing makes 1s equal to 1000ms.
			ours, _ := catalog.Parse(name, own[name])
			if theirs, _ := catalog.Parse(name, text); ours != theirs {
				differing[name] = own[name]
			}
		}
		for name, ours := range v.Differences() {
			if ours != other.Differences()[name] {
				differing[name] = ours
			}
		}
	}
	return differing
}
