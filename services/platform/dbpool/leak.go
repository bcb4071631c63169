package dbpool

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// Leak is a place in the code that has held connections past the leak threshold.
type Leak struct {
	Count int      `json:"count"`
	Stack []string `json:"stack"`
}

// Leaks counts leaks by their place. It is bounded by the number of places that take a connection.
type Leaks struct {
	mu     sync.Mutex
	places []Leak
}

// List returns the places, the most frequent first.
func (l *Leaks) List() []Leak {
	l.mu.Lock()
	defer l.mu.Unlock()
	leaks := append([]Leak{}, l.places...) // never nil, which would be null in JSON
	slices.SortFunc(leaks, func(a, b Leak) int { return cmp.Compare(b.Count, a.Count) })
	return leaks
}

func (l *Leaks) add(stack []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.places, func(known Leak) bool { return slices.Equal(known.Stack, stack) }); i >= 0 {
		l.places[i].Count++
		return
	}
	l.places = append(l.places, Leak{Count: 1, Stack: stack})
}

const reportedFrames = 8

type callersKey struct{}

// ForCaller is for a function that borrows a connection on another goroutine, whose stack would not say
// for whom. With the context that it returns, a leak report begins at that function's caller.
func ForCaller(ctx context.Context) context.Context {
	callers := make([]uintptr, reportedFrames)
	return context.WithValue(ctx, callersKey{}, callers[:runtime.Callers(3, callers)])
}

// watchForLeak reports the borrower's stack unless the timer is stopped within the threshold. Only
// program counters are taken up front; naming them is left until there is something to report.
func (p *Pool) watchForLeak(ctx context.Context) *time.Timer {
	callers, named := ctx.Value(callersKey{}).([]uintptr)
	if !named {
		callers = make([]uintptr, reportedFrames)
		callers = callers[:runtime.Callers(4, callers)] // from the caller of Use or Tx
	}
	return time.AfterFunc(p.config.LeakThreshold, func() {
		stack := borrowerStack(callers)
		p.Leaks.add(stack)
		p.leaks.Add(ctx, 1)
		slog.WarnContext(ctx, "possible connection leak", "held_for", p.config.LeakThreshold.String(), "stack", stack)
	})
}

// borrowerStack leaves out the methods of a Pool that only passed the call on.
func borrowerStack(callers []uintptr) (stack []string) {
	for frames, more := runtime.CallersFrames(callers), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if len(stack) > 0 || !strings.Contains(frame.Function, "pool.(*Pool).") {
			stack = append(stack, fmt.Sprintf("%s %s:%d", frame.Function, frame.File, frame.Line))
		}
	}
	return stack
}
