// Package blocked lists the long waits in a Go execution trace by the stack of the goroutine that
// waited. A profile adds waits up; a trace has each one, so that a threshold can be applied.
package blocked

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"time"

	"golang.org/x/exp/trace"
)

// MaxBytes is the size of the largest trace that is fetched or analysed.
const MaxBytes = 256 << 20

var (
	errNotTrace = errors.New("not a Go execution trace: record one with runtime/trace, go test -trace or /debug/pprof/trace")
	errTooLarge = fmt.Errorf("the trace is over the limit of %d MiB: record a shorter one", MaxBytes>>20)

	header = regexp.MustCompile(`^go 1\.\d+ trace\x00`)
)

const headerBytes = 16

// Analyze reports the waits that lasted at least threshold. A wait that reaches past either end of
// the trace counts for the part inside it.
func Analyze(r io.Reader, threshold time.Duration) (Report, error) {
	limited := &io.LimitedReader{R: r, N: MaxBytes + 1}
	buffered := bufio.NewReader(limited)
	start, err := buffered.Peek(headerBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return Report{}, err
	}
	if !header.Match(start) {
		return Report{}, errNotTrace
	}
	t := tally{threshold: threshold, open: map[trace.GoID]wait{}, groups: map[string]*tallied{}, histories: map[trace.GoID]*history{}}
	switch err := t.read(buffered); {
	case limited.N == 0:
		return Report{}, errTooLarge
	case err != nil:
		return Report{}, fmt.Errorf("the trace is cut short, damaged, or from a newer Go than this program knows: %w", err)
	}
	return t.report(), nil
}

// A wait is the time since a goroutine last blocked.
type wait struct {
	since   trace.Time
	stack   trace.Stack
	reason  string
	syscall bool
}

type tally struct {
	threshold   time.Duration
	first, last trace.Time
	open        map[trace.GoID]wait
	groups      map[string]*tallied
	histories   map[trace.GoID]*history
}

type tallied struct {
	Group
	behind map[holdKind]time.Duration
}

func (t *tally) read(r io.Reader) (err error) {
	// The parser trusts some of the indexes in its input.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	reader, err := trace.NewReader(r)
	if err != nil {
		return err
	}
	for {
		event, err := reader.ReadEvent()
		switch {
		case errors.Is(err, io.EOF) && t.first == 0:
			return errors.New("it has no events")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case event.Kind() == trace.EventSync:
			continue
		}
		if t.first == 0 {
			t.first = event.Time()
		}
		t.last = event.Time()
		if event.Kind() == trace.EventStateTransition {
			t.transition(event)
		}
	}
}

func (t *tally) transition(event trace.Event) {
	change := event.StateTransition()
	if change.Resource.Kind != trace.ResourceGoroutine {
		return
	}
	id := change.Resource.Goroutine()
	from, to := change.Goroutine()
	w, waiting := t.open[id]
	if waiting && from == to {
		// The runtime restates each goroutine's state about once a second.
		if w.stack == trace.NoStack {
			w.stack = change.Stack
			t.open[id] = w
		}
		return
	}
	if waiting {
		delete(t.open, id)
		t.end(w, event.Stack(), t.remember(id, w, event))
	}
	if to == trace.GoNotExist {
		delete(t.histories, id)
	}
	if to == trace.GoWaiting || to == trace.GoSyscall {
		w = wait{event.Time(), change.Stack, change.Reason, to == trace.GoSyscall}
		// A goroutine's first state is written late, but has held since the trace began.
		if from == trace.GoUndetermined {
			w.since = t.first
		}
		t.open[id] = w
	}
}

// remember adds a wait that has ended to its goroutine's history. If an unlock ended it, it returns that hold.
func (t *tally) remember(id trace.GoID, w wait, waking trace.Event) *hold {
	mayBeMutex := !w.syscall && (w.reason == "sync" || w.reason == "")
	if !mayBeMutex || !slices.ContainsFunc(frames(waking.Stack()), unlocks) {
		t.history(id).add(w, t.last)
		return nil
	}
	held := t.history(waking.Goroutine()).unlock(waking.Stack(), w.since, t.last)
	t.histories[id] = &history{wokenBy: held}
	return held
}

func (t *tally) history(id trace.GoID) *history {
	if t.histories[id] == nil {
		t.histories[id] = &history{}
	}
	return t.histories[id]
}

func (t *tally) end(w wait, waker trace.Stack, held *hold) {
	length := t.last.Sub(w.since)
	if length < t.threshold {
		return
	}
	kind, stack, ok := describe(w, waker)
	if !ok {
		return
	}
	key := fmt.Sprint(kind, stack)
	g := t.groups[key]
	if g == nil {
		g = &tallied{Group{Kind: kind, Stack: stack, Own: ownLine(stack)}, map[holdKind]time.Duration{}}
		t.groups[key] = g
	}
	g.Count++
	g.Total += length
	g.Max = max(g.Max, length)
	held.blame(w.since, g.behind)
}

func (t *tally) report() Report {
	for _, w := range t.open {
		t.end(w, trace.NoStack, nil)
	}
	r := Report{Span: t.last.Sub(t.first), Threshold: t.threshold, Groups: []Group{}}
	for _, g := range t.groups {
		g.Holders = holders(g.behind)
		r.Groups = append(r.Groups, g.Group)
	}
	r.sort()
	return r
}
