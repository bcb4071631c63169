package blocked

import (
	"slices"
	"strings"

	"golang.org/x/exp/trace"
)

// The kinds of wait.
const (
	Mutex   = "mutex"   // sync.Mutex and sync.RWMutex
	Network = "network" // the poller, which also serves pipes
	Channel = "channel" // send, receive and select
	Sync    = "sync"    // sync.WaitGroup and sync.Cond
	Syscall = "syscall" // a system call or cgo, which holds a thread
	Sleep   = "sleep"
	Other   = "other" // such as the garbage collector
)

var kinds = []string{Mutex, Network, Channel, Sync, Syscall, Sleep, Other}

// The runtime's reason is "sync" for mutexes and wait groups alike, and is missing from a wait that
// began before the trace, so the innermost of these functions decides.
var kindByFunc = map[string]string{
	"sync.(*Mutex).Lock":             Mutex,
	"sync.(*RWMutex).Lock":           Mutex,
	"sync.(*RWMutex).RLock":          Mutex,
	"sync.(*WaitGroup).Wait":         Sync,
	"sync.(*Cond).Wait":              Sync,
	"internal/poll.runtime_pollWait": Network,
	"runtime.chansend1":              Channel,
	"runtime.chanrecv1":              Channel,
	"runtime.chanrecv2":              Channel,
	"runtime.selectgo":               Channel,
	"runtime.block":                  Channel,
	"time.Sleep":                     Sleep,
}

var kindByReason = map[string]string{
	"network":      Network,
	"chan send":    Channel,
	"chan receive": Channel,
	"select":       Channel,
	"forever":      Channel,
}

// describe gives the kind and the stack of a wait, or false if the wait is not the program's own.
func describe(w wait, waker trace.Stack) (string, []Frame, bool) {
	all := frames(w.stack)
	if len(all) == 0 {
		// A wait that began before the trace and ended in its first second has no stack.
		return Mutex, []Frame{}, !w.syscall && slices.ContainsFunc(frames(waker), unlocks)
	}
	// How much of the parking machinery a stack shows depends on when it was taken. Without it, the
	// waits on one line fall in one group.
	own := slices.IndexFunc(all, func(f Frame) bool { return !f.in("runtime.", "internal/", "sync.runtime_") })
	if own < 0 || slices.ContainsFunc(all, housekeeping) {
		return "", nil, false
	}
	return kindOf(w, all[:own+1]), all[own:], true
}

func kindOf(w wait, parking []Frame) string {
	if w.syscall {
		return Syscall
	}
	if kind, ok := kindByReason[w.reason]; ok {
		return kind
	}
	for _, f := range parking {
		if kind, ok := kindByFunc[f.Func]; ok {
			return kind
		}
	}
	return Other
}

func unlocks(f Frame) bool {
	return f.in("sync.(*Mutex).Unlock", "sync.(*RWMutex).Unlock", "sync.(*RWMutex).RUnlock")
}

func housekeeping(f Frame) bool {
	return f.in("runtime/trace.Start", "runtime/trace.Stop", "runtime/trace.(*traceMultiplexer)",
		"net/http/pprof.", "runtime/pprof.profileWriter", "os/signal.loop")
}

func frames(stack trace.Stack) []Frame {
	var all []Frame
	for f := range stack.Frames() {
		all = append(all, Frame{f.Func, f.File, f.Line})
	}
	return all
}

func (f Frame) in(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(f.Func, prefix) })
}
