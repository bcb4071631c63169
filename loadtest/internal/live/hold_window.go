package live

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/spec"
	"headroom/services/platform/envconfig"
)

// LabWindow is a lab stopped at the start of one of its windows: the faults before it have happened, and
// the streams that are sending then send for as long as the hold lasts.
type LabWindow struct {
	Lab    *spec.Lab
	window spec.Window
}

// NewLabWindow picks a window by name, or the lab's first.
func NewLabWindow(lab *spec.Lab, window string) (LabWindow, error) {
	var names []string
	for _, w := range lab.Short.Windows {
		if window == "" || w.Name == window {
			return LabWindow{lab, w}, nil
		}
		names = append(names, w.Name)
	}
	return LabWindow{}, fmt.Errorf("%s has no window %q; did you mean %q?", lab.Name, window, envconfig.Nearest(window, names))
}

// Variants lists the names of the lab's variants.
func (lw LabWindow) Variants() []string {
	var names []string
	for _, v := range lw.Lab.Variants {
		names = append(names, v.Name)
	}
	return names
}

// Settings returns every live setting as the variant has it.
func (lw LabWindow) Settings(variant string) (map[string]string, error) {
	names := lw.Variants()
	i := slices.Index(names, variant)
	if i < 0 {
		return nil, fmt.Errorf("%s has no variant %q; did you mean %q? It has %s",
			lw.Lab.Name, variant, envconfig.Nearest(variant, names), strings.Join(names, ", "))
	}
	plan := lw.Lab.Short.PlanFor(lw.Lab.Variants[i], nil)
	if slices.ContainsFunc(plan.Faults, func(f spec.Fault) bool { return f.Session != nil || f.EndsPostgres() }) {
		return nil, fmt.Errorf("%s runs SQL or interrupts PostgreSQL, which a hold never does to the live stack; use `lab run`", lw.Lab.Name)
	}
	values := catalog.Defaults()
	maps.Copy(values, plan.SettingsAt(lw.window.From))
	return values, nil
}

func (lw LabWindow) variant(name string) spec.Variant {
	return lw.Lab.Variants[slices.Index(lw.Variants(), name)]
}

// streams keeps each to the VUs that it has in the lab. Otherwise a patient client would fill the
// machine with waiting requests in the first minute of a talk.
func (lw LabWindow) streams(variant string, length time.Duration) []spec.Stream {
	var streams []spec.Stream
	for _, stream := range lw.Lab.Short.Plan.Streams {
		stream = lw.variant(variant).Client.From(stream)
		if lw.window.Overlap(stream.From, stream.Until) > 0 {
			stream.MaxVUs = stream.VUs()
			if stream.RampTo > 0 { // it is held at its mean rate in the window
				stream.Rate, stream.RampTo = stream.Expected(lw.window)/lw.window.Overlap(stream.From, stream.Until), 0
			}
			stream.From, stream.Until, stream.Ramp = 0, length, min(stream.Ramp, length)
			streams = append(streams, stream)
		}
	}
	return streams
}
