package blocked

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/exp/trace"
)

// Running is what a Holder did if it was mostly not blocked: it computed, or waited for a core.
const Running = "running"

// Holder is a line that unlocked a mutex which a group waited for, with what its goroutine did before.
type Holder struct {
	// Waited is how much of the group's total time passed behind this holder.
	Waited time.Duration `json:"waited_ns"`
	Unlock []Frame       `json:"unlock"`
	// Doing is Running, or the kind of the wait at DoingStack. It is empty if the trace does not show it.
	Doing      string  `json:"doing,omitempty"`
	DoingStack []Frame `json:"doing_stack,omitempty"`
}

const (
	// A hold that is shorter only passes the lock on, and is not kept in a chain.
	briefHold = 100 * time.Microsecond
	// These bound the work for one wait, and the memory for one goroutine.
	longestChain = 2000
	recentWaits  = 256
)

// A hold is the time before an unlock, as far back as a goroutine waited for it. A trace names no lock,
// but it says who woke whom. The one who wakes a waiter has often just come through the same queue, so
// the holds are chained, and the blame goes to those that took the time.
type hold struct {
	holdKind
	from, to trace.Time
	before   *hold
}

type holdKind struct {
	unlock  trace.Stack
	doing   wait // without its time
	running bool
}

// A history is what a goroutine has done since an unlock last woke it.
type history struct {
	wokenBy *hold
	waits   []pastWait
	// forgotten is the end of the last wait that was dropped from waits.
	forgotten trace.Time
}

type pastWait struct {
	wait
	until trace.Time
}

func (h *history) add(w wait, until trace.Time) {
	if len(h.waits) == recentWaits {
		h.forgotten, h.waits = h.waits[0].until, h.waits[1:]
	}
	h.waits = append(h.waits, pastWait{w, until})
}

// unlock describes the hold that ends now, for a goroutine that has waited since the given time.
func (h *history) unlock(stack trace.Stack, since, now trace.Time) *hold {
	held := &hold{holdKind: holdKind{unlock: stack}, from: since, to: now}
	if before := h.wokenBy; before != nil && before.to > since {
		held.from, held.before = before.to, before
		if before.to.Sub(before.from) < briefHold {
			held.before = before.before
		}
	}
	var blocked time.Duration
	byPlace := map[wait]time.Duration{}
	for _, w := range h.waits {
		if overlap := w.until.Sub(max(w.since, held.from)); overlap > 0 {
			w.since = 0
			blocked += overlap
			if byPlace[w.wait] += overlap; byPlace[w.wait] > byPlace[held.doing] {
				held.doing = w.wait
			}
		}
	}
	if blocked < now.Sub(held.from)/2 {
		held.doing, held.running = wait{}, h.forgotten <= held.from
	}
	return held
}

// blame divides a wait among the holds that it lasted through, which end with h.
func (h *hold) blame(since trace.Time, waited map[holdKind]time.Duration) {
	for n := 0; h != nil && h.to > since && n < longestChain; h, n = h.before, n+1 {
		waited[h.holdKind] += h.to.Sub(max(h.from, since))
	}
}

// holders merges the holds that read the same, and puts the one that was waited for longest first.
func holders(waited map[holdKind]time.Duration) []Holder {
	merged := map[string]Holder{}
	for held, length := range waited {
		h := Holder{Unlock: frames(held.unlock)}
		if held.running {
			h.Doing = Running
		} else if kind, stack, ok := describe(held.doing, trace.NoStack); ok {
			h.Doing, h.DoingStack = kind, stack
		}
		key := fmt.Sprint(innermost(telling(h.Unlock)), h.Doing, innermost(telling(h.DoingStack)))
		h.Waited = merged[key].Waited + length
		merged[key] = h
	}
	return slices.SortedFunc(maps.Values(merged), func(a, b Holder) int { return cmp.Compare(b.Waited, a.Waited) })
}

func innermost(stack []Frame) []Frame { return stack[:min(len(stack), 1)] }
