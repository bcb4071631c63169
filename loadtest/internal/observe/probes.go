package observe

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/blocked"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack"
)

// A Probe looks inside order or its database while it is under load, as a person would with a thread dump or a flight recording.
type Probe struct {
	// Figures are the names of what it measures.
	Figures []string
	// at is when, in a window, to fetch path from the admin port.
	at   func(spec.Window) time.Duration
	path func(spec.Window) string
	read func([]byte) (Finding, error)
	// watch takes the place of path and read, in a probe that keeps looking until the window's end.
	watch func(ctx context.Context, s *stack.Stack, end time.Time) (Finding, error)
}

// Finding is what a probe saw. Values go with its Figures.
type Finding struct {
	Evidence result.Evidence
	Values   []float64
}

const (
	blockThreshold = 10 * time.Millisecond
	longestTrace   = 5.0 // seconds
	groupsShown    = 3
)

// Probes lists them by the names that a lab file uses.
var Probes = map[string]Probe{
	"goroutines": {
		Figures: []string{"same_line"},
		at:      func(w spec.Window) time.Duration { return (w.From + w.To) / 2 },
		path:    func(spec.Window) string { return "/debug/pprof/goroutine?debug=1" },
		read:    readDump,
	},
	"blocked": {
		Figures: []string{"mutex_waits", "network_waits"},
		at:      func(w spec.Window) time.Duration { return w.From },
		path: func(w spec.Window) string {
			return fmt.Sprintf("/debug/pprof/trace?seconds=%g", min(w.Seconds(), longestTrace))
		},
		read: readTrace,
	},
	"leaks": {
		Figures: []string{"leak_reports"},
		at:      func(w spec.Window) time.Duration { return w.To },
		path:    func(spec.Window) string { return "/debug/leaks" },
		read:    readLeaks,
	},
	"locks": {
		Figures: []string{"lock_queue", "lock_wait_ms"},
		at:      func(w spec.Window) time.Duration { return w.From },
		watch:   watchLocks,
	},
}

// Take waits for the probe's moment in a load that began at start, and fetches. Reading is left for
// later, so that it takes no processor time from the load.
func (p Probe) Take(ctx context.Context, s *stack.Stack, start time.Time, w spec.Window) (read func() (Finding, error), err error) {
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-time.After(time.Until(start.Add(p.at(w)))):
	}
	if p.watch != nil {
		finding, err := p.watch(ctx, s, start.Add(w.To))
		return func() (Finding, error) { return finding, nil }, err
	}
	raw, err := s.Get(ctx, "order", p.path(w))
	return func() (Finding, error) { return p.read(raw) }, err
}

func readDump(raw []byte) (Finding, error) {
	finding := Finding{Evidence: result.Evidence{Title: "Goroutines inside order's handlers"}, Values: []float64{0}}
	stacks := ParseStacks(string(raw))
	for _, s := range stacks[:min(len(stacks), groupsShown)] {
		finding.Values[0] = max(finding.Values[0], float64(s.Count))
		finding.Evidence.Text += fmt.Sprintf("%d at\n  %s\n", s.Count, strings.Join(s.Frames, "\n  "))
	}
	return finding, nil
}

func readTrace(raw []byte) (Finding, error) {
	report, err := blocked.Analyze(bytes.NewReader(raw), blockThreshold)
	if err != nil {
		return Finding{}, err
	}
	report.Groups = slices.DeleteFunc(report.Groups, listensToClient)
	return Finding{
		Evidence: result.Evidence{Title: "Waits over 10 ms in order's execution trace, without idle clients", Text: report.Text(groupsShown)},
		Values:   []float64{float64(report.Count(blocked.Mutex)), float64(report.Count(blocked.Network))},
	}, nil
}

// listensToClient knows net/http's waits for a client's next request, or for it to hang up. There is
// one for each open connection, whatever the service does.
func listensToClient(g blocked.Group) bool {
	return g.Kind == blocked.Network && slices.ContainsFunc(g.Stack, func(f blocked.Frame) bool {
		return strings.HasPrefix(f.Func, "net/http.(*connReader).")
	})
}

func readLeaks(raw []byte) (Finding, error) {
	var leaks []struct {
		Count int
		Stack []string
	}
	if err := json.Unmarshal(raw, &leaks); err != nil {
		return Finding{}, err
	}
	var text strings.Builder
	total := 0
	for _, leak := range leaks {
		total += leak.Count
		fmt.Fprintf(&text, "%d connections were held past the leak threshold, taken at\n", leak.Count)
		for _, frame := range leak.Stack {
			function, place, _ := strings.Cut(frame, " ")
			if strings.HasPrefix(function, "headroom/") {
				fmt.Fprintf(&text, "  %s  %s\n", path.Base(function), path.Base(place))
			}
			if isHandler(path.Base(function)) {
				break // beyond the handler there is only the router
			}
		}
	}
	return Finding{Evidence: result.Evidence{Title: "The pool's leak reports", Text: text.String()}, Values: []float64{float64(total)}}, nil
}
