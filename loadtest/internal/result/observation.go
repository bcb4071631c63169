package result

import "strings"

// An Observation has means and rates per second.
type Observation struct {
	Seconds  float64                    `json:"seconds"`
	Gates    []ObservedGate             `json:"gates"`
	Services map[string]ObservedService `json:"services"`
	Postgres ObservedPostgres           `json:"postgres"`
	// Answers is nil in a result that was saved without them.
	Answers []Answer `json:"answers,omitzero"`
	// Changed names the settings that changed meanwhile.
	Changed []string `json:"changed,omitempty"`
	// Stacks are the largest groups of order's goroutines that are serving a request.
	Stacks []Stack `json:"stacks,omitempty"`
}

// An ObservedGate is one scarce resource.
type ObservedGate struct {
	Service  string `json:"service"`
	Resource string `json:"resource"`
	// Kind is the one that the gate declares. It is empty in a result that was saved without kinds.
	Kind    string  `json:"kind,omitempty"`
	Limit   float64 `json:"limit"` // 0 is unlimited
	InUse   float64 `json:"in_use"`
	Waiting float64 `json:"waiting"`
	// Released and Rejected are rates, and HoldMS is the mean of the holds that ended.
	Released float64 `json:"released"`
	Rejected float64 `json:"rejected"`
	HoldMS   float64 `json:"hold_ms"`
	OldestMS float64 `json:"oldest_ms"`
	// Inside is the share of the hold time that was spent at each other gate.
	Inside map[string]float64 `json:"inside,omitempty"`

	// A dependency's bulkhead also has the rates of calls, and of those that failed, timed out and were retries.
	Calls       float64 `json:"calls,omitempty"`
	Failed      float64 `json:"failed,omitempty"`
	TimedOut    float64 `json:"timed_out,omitempty"`
	Retries     float64 `json:"retries,omitempty"`
	BreakerOpen bool    `json:"breaker_open,omitempty"`
	// PastDeadline is the part of TimedOut that the caller's own deadline ended, before the call's timeout.
	PastDeadline float64 `json:"past_deadline,omitempty"`
}

// Name is such as order.db.
func (g ObservedGate) Name() string { return g.Service + "." + g.Resource }

// AtLimitShare is the share of its slots that a gate at its limit has in use. It is under 1 because a
// slot is idle for a moment between holders.
const AtLimitShare = 0.8

// AtLimit reports whether a gate has a limit and has reached it.
func (g ObservedGate) AtLimit() bool { return g.Limit > 0 && g.InUse >= AtLimitShare*g.Limit }

// Full reports whether a gate is at its limit and callers wait or are turned away. A long queue is
// enough alone, since a pool does not count a connection that it is still opening.
func (g ObservedGate) Full() bool {
	suffers := g.Waiting >= max(1, g.Limit/10) || g.Rejected >= max(1, g.Released/50)
	return g.AtLimit() && suffers || g.Limit > 0 && g.Waiting >= max(5, g.Limit)
}

// An ObservedService is one process.
type ObservedService struct {
	Down      bool `json:"down,omitempty"`
	Restarted bool `json:"restarted,omitempty"`
	// Missed counts the readings that it did not answer, and NoGates is true if its metrics have no gate.
	Missed  int  `json:"missed,omitempty"`
	NoGates bool `json:"no_gates,omitempty"`
	// CPU is the cores that it used, and Procs those that it may use.
	CPU       float64 `json:"cpu"`
	Procs     float64 `json:"procs"`
	Runnable  float64 `json:"runnable"`
	InSyscall float64 `json:"in_syscall"`
}

// ObservedPostgres counts order's connections as the server sees them.
type ObservedPostgres struct {
	Down              bool    `json:"down,omitempty"`
	Active            float64 `json:"active"`
	IdleInTransaction float64 `json:"idle_in_transaction"`
	LockWaits         float64 `json:"lock_waits"`
	// TableLockWaits is the part of LockWaits that is for a whole table.
	TableLockWaits float64 `json:"table_lock_waits,omitempty"`
	// LockQueue is the one with the longest wait, whoever's sessions are in it. LockQueueEnded is true
	// if the last reading found no queue with the same head.
	LockQueue      *LockQueue `json:"lock_queue,omitempty"`
	LockQueueEnded bool       `json:"lock_queue_ended,omitempty"`
	// Refused is the server's reason for not letting us in to count.
	Refused string `json:"refused,omitempty"`
}

// An Answer counts the requests to one route that ended in one way. Health checks are left out.
type Answer struct {
	Service string `json:"service"`
	// Route is such as "POST /api/orders", or a tool's name.
	Route string `json:"route"`
	// Status is an HTTP status, or the outcome of a tool call.
	Status string `json:"status"`
	Count  int    `json:"count"`
}

// A Stack is a place at which some goroutines are.
type Stack struct {
	Count int `json:"count"`
	// Frames has Headroom's own calls, innermost first, such as "dbpool.(*Pool).Use  use.go:26".
	Frames []string `json:"frames"`
}

// Calls counts the frames of a function.
func (s Stack) Calls(function string) (n int) {
	for _, frame := range s.Frames {
		if strings.HasPrefix(frame, function+" ") {
			n++
		}
	}
	return n
}
