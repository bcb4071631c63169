package blocked

import (
	"cmp"
	"slices"
	"time"
)

// Report is the long waits of one trace.
type Report struct {
	Span      time.Duration `json:"span_ns"`
	Threshold time.Duration `json:"threshold_ns"`
	// Groups has those of mutexes first, then the most frequent. By total time, a server's idle loops
	// would lead.
	Groups []Group `json:"groups"`
}

// Group is the waits of one kind at one stack.
type Group struct {
	Kind  string        `json:"kind"`
	Count int           `json:"count"`
	Total time.Duration `json:"total_ns"`
	Max   time.Duration `json:"max_ns"`
	// Stack has the innermost call first. It is empty if the trace does not say where the waits began.
	Stack []Frame `json:"stack"`
	// Own is the innermost call that is in neither the standard library nor a dependency, if there is one.
	Own *Frame `json:"own,omitempty"`
	// Holders are those that a mutex's waits were spent behind, the longest first.
	Holders []Holder `json:"holders,omitempty"`
}

// Frame is one call in a stack.
type Frame struct {
	Func string `json:"func"`
	File string `json:"file"`
	Line uint64 `json:"line"`
}

// Count is the number of waits of one kind.
func (r Report) Count(kind string) int {
	count := 0
	for _, g := range r.Groups {
		if g.Kind == kind {
			count += g.Count
		}
	}
	return count
}

func (r Report) sort() {
	rank := func(g Group) int { return min(slices.Index(kinds, g.Kind), 1) }
	slices.SortFunc(r.Groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.Count, a.Count), cmp.Compare(b.Total, a.Total))
	})
}
