package figures

import (
	"time"

	"headroom/loadtest/internal/spec"
)

// OfSessions returns the figures of the sessions that a lab's faults open.
func OfSessions(sessions []string) map[string]Figure {
	all := map[string]Figure{}
	for _, session := range sessions {
		for _, figure := range spec.SessionFigures {
			name := session + "." + figure
			all[name] = fact(name, WholeRun)
		}
	}
	return all
}

// AddSession records how a fault's session ended.
func (r *Recording) AddSession(name string, finished bool, attempts int, elapsed time.Duration) {
	r.AddFact(name+".finished", map[bool]float64{false: 0, true: 1}[finished])
	r.AddFact(name+".attempts", float64(attempts))
	r.AddFact(name+".elapsed_ms", float64(elapsed.Milliseconds()))
}
