package machine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

const (
	// A quarter of the machine for other programs is a disturbance. Their share is the machine's use less
	// ours, and reads low in a virtual machine, where processes that wake often are charged for time that the
	// cores count as idle. On two cores a steady quarter reads as about a fifth.
	outsideShare = 0.20
	// StolenShare is lower, because time that a hypervisor or a CPU limit withholds delays the stack even
	// while another core is idle.
	StolenShare = 0.10
	// A share is taken over at least this many seconds. Over less, the system's counters are too coarse.
	shortestStretch = 2.0

	// A window may lose less than the greater of these to stalls. The tightest claims leave 3 to 5% of a
	// window of a few seconds to spare, and a hundredth of any window is enough to set its p99.
	toleratedStall = 0.15 // seconds
	toleratedShare = 0.01
	// LongStall can run out the timeouts of a step that no window measures.
	LongStall = 500 * time.Millisecond

	// A stack at 90% of its ceiling takes about ten times the time that it lost to clear the backlog.
	aftermath = 10
)

// A Disturbance is what the machine did to one window. Each text is empty if that did not happen.
type Disturbance struct {
	// Crowding says who took CPU time that the stack could have used. It explains a figure that missed its
	// bound, and casts no doubt on one that met it.
	Crowding string
	// Stall says that a program that sends or measures did not run. That can flatter a figure as well as
	// spoil it, since the requests that were held up then end all at once.
	Stall string
	// Lost is the time that stalls took from the window, even if that is too little to matter.
	Lost time.Duration
}

// Judge weighs what happened in a window, and what happened before it and can have left a backlog in it.
func Judge(c result.Conditions, w spec.Window) Disturbance {
	d := Disturbance{Crowding: crowding(c.CPU, w)}
	d.Lost, d.Stall = stalls(c.Stalls, w)
	return d
}

// Against says why a requirement that held in the window, or one that did not, shows nothing. It is empty
// if the outcome stands.
func (d Disturbance) Against(held bool) string {
	if d.Stall != "" || held {
		return d.Stall
	}
	return d.Crowding
}

// reaches reports whether a loss of so many seconds, which ended at a time, can have changed the window.
func reaches(w spec.Window, end, lost float64) bool { return end+aftermath*lost > w.From.Seconds() }

var takers = []struct {
	taken func(result.CPUReading) float64
	limit float64
	text  string
}{
	{func(r result.CPUReading) float64 { return r.Stolen }, StolenShare, "the host of this virtual machine gave %.0f%% of its CPU time to other machines"},
	{func(r result.CPUReading) float64 { return r.Outside }, outsideShare, "other programs used %.0f%% of the machine"},
	{func(r result.CPUReading) float64 { return r.Throttled }, StolenShare, "this container ran into its CPU limit %.0f%% of the time"},
}

// crowding looks at every stretch between two readings, because a mean over a long window would hide a
// burst that sets its p99.
func crowding(readings []result.CPUReading, w spec.Window) string {
	// Before the load there is nothing to hold up, and after the window nothing to change.
	for len(readings) > 1 && readings[1].At <= 0 {
		readings = readings[1:]
	}
	if last := slices.IndexFunc(readings, func(r result.CPUReading) bool { return r.At >= w.To.Seconds() }); last >= 0 {
		readings = readings[:last+1]
	}
	for _, taker := range takers {
		most := 0.0
		for i, from := range readings {
			for j, to := range readings[i+1:] {
				length, lost := to.At-from.At, taker.taken(to)-taker.taken(from)
				if all := j+2 == len(readings); (length >= shortestStretch || all) && reaches(w, to.At, lost) {
					most = max(most, share(lost, length))
				}
			}
		}
		if most >= taker.limit {
			return fmt.Sprintf(taker.text, 100*min(1, most))
		}
	}
	return ""
}

// stalls returns the most time that one program lost, and if that is too much, says so.
func stalls(all []result.Stall, w spec.Window) (_ time.Duration, text string) {
	lost := map[string]float64{}
	for _, s := range all {
		if underLoad := s.Seconds + min(s.At, 0); underLoad > 0 && s.At < w.To.Seconds() && reaches(w, s.At+s.Seconds, underLoad) {
			lost[s.Program] += underLoad
		}
	}
	var programs []string
	most := 0.0
	for _, program := range []string{"lab", "k6"} {
		if most = max(most, lost[program]); lost[program] >= max(toleratedStall, toleratedShare*w.Seconds()) {
			programs = append(programs, program)
		}
	}
	if len(programs) > 0 {
		text = fmt.Sprintf("%s stalled for %.2f s", strings.Join(programs, " and "), most)
	}
	return time.Duration(most * float64(time.Second)).Round(time.Millisecond), text
}

// Excuse says how the machine can have caused the error of a step that no window measures, such as
// starting a stack. It is empty if the error stands.
func Excuse(c result.Conditions, err error) string {
	if err == nil {
		return ""
	}
	for _, s := range c.Stalls {
		if s.Program == "lab" && s.Seconds >= LongStall.Seconds() {
			return fmt.Sprintf("lab stalled for %.2f s", s.Seconds)
		}
	}
	if !errors.Is(err, context.DeadlineExceeded) || len(c.CPU) == 0 {
		return ""
	}
	life := slices.Clone(c.CPU) // with times from the first reading, since the step may have come before any load
	for i := range life {
		life[i].At -= c.CPU[0].At
	}
	return crowding(life, spec.Window{To: time.Duration(life[len(life)-1].At * float64(time.Second))})
}
