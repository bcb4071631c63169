package livepool

import (
	"cmp"
	"slices"
	"sync"
)

// Leak is a place in the code that has held connections past the leak threshold.
type Leak struct {
	Count int      `json:"count"`
	Stack []string `json:"stack"`
}

// leakCounts is bounded by the number of places that take a connection.
type leakCounts struct {
	mu     sync.Mutex
	places []Leak
}

func (l *leakCounts) add(stack []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.places, func(known Leak) bool { return slices.Equal(known.Stack, stack) }); i >= 0 {
		l.places[i].Count++
		return
	}
	l.places = append(l.places, Leak{Count: 1, Stack: stack})
}

// Leaks lists the places that have been reported, the most frequent first.
func (p *Pool) Leaks() []Leak {
	p.leaks.mu.Lock()
	defer p.leaks.mu.Unlock()
	leaks := append([]Leak{}, p.leaks.places...)
	slices.SortFunc(leaks, func(a, b Leak) int { return cmp.Compare(b.Count, a.Count) })
	return leaks
}
