package run

import (
	"fmt"
	"slices"
	"time"

	"headroom/loadtest/internal/figures"
	"headroom/loadtest/internal/machine"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// maxLag is how late k6 may send one request in twenty.
const maxLag = 100 * time.Millisecond

// A doubt is a measured reason not to trust the figures of a variant.
type doubt struct {
	// variant is empty if the reason is one that a second run would meet again.
	variant, reason string
}

func (d doubt) String() string {
	if d.variant == "" {
		return d.reason
	}
	return d.variant + ": " + d.reason
}

// doubts returns the reasons not to trust that a claim held, or that it did not. They come only from the
// variants and the windows that it reads.
func (j *Job) doubts(c spec.Claim, held bool, variants []result.Variant) (found []doubt) {
	used := j.figures()
	for _, ref := range slices.Concat(c.Measure, c.Per) {
		for _, v := range variants {
			var windows []spec.Window
			if ref.Variant == v.Name || ref.Variant == spec.Knee {
				windows = j.windowsOf(used[ref.Figure], ref.Window)
			}
			if ref.Variant == spec.Knee { // every variant has a say in where that is
				windows = append(windows, j.Profile.Windows[0])
			}
			for _, w := range windows {
				if reason := disturbance(v, w, held); reason != "" {
					found = append(found, doubt{v.Name, reason})
				}
			}
		}
	}
	return found
}

// windowsOf returns the part of a run that a figure comes from, when a claim asks for it in a window.
func (j *Job) windowsOf(f figures.Figure, asked spec.Window) []spec.Window {
	switch f.Span {
	case figures.Unmeasured:
		return nil
	case figures.FirstWindow:
		return j.Profile.Windows[:1]
	case figures.WholeRun:
		return []spec.Window{{To: j.Profile.Plan.Duration + settleTime}}
	}
	return []spec.Window{asked}
}

// disturbance says why a figure that met its bound, or one that did not, shows nothing. A window with no
// name is the whole run.
func disturbance(v result.Variant, w spec.Window, held bool) string {
	if v.Unfinished != "" {
		return v.Unfinished
	}
	if reason := machine.Judge(v.Conditions, w).Against(held); reason != "" {
		return reason + during(w)
	}
	lagMS := v.GeneratorLagMS
	if i := slices.IndexFunc(v.Windows, func(measured result.Window) bool { return measured.Name == w.Name }); i >= 0 {
		lagMS = v.Windows[i].GeneratorLagMS
	}
	if lagMS > float64(maxLag.Milliseconds()) {
		return fmt.Sprintf("k6, the load generator, could not keep up, and sent 5%% of requests at least %.0f ms late%s", lagMS, during(w))
	}
	return ""
}

func during(w spec.Window) string {
	if w.Name == "" {
		return ""
	}
	return fmt.Sprintf(", in or before the window %q", w.Name)
}
