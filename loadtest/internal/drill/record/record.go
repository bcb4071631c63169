// Package record is all that a drill saw, as plain data with no secret in it. The verdict follows from a
// record alone, so tests can judge saved ones. Its format is no promise.
package record

import (
	"slices"
	"time"
)

// Record is one drill.
type Record struct {
	Name string
	// Requests are those of the file, and then the health route if there is one.
	Requests []Request
	// Exchanges are in the order in which they were sent.
	Exchanges []Exchange
	// Stalls are the stretches in which the sender was behind its schedule.
	Stalls   []Span
	Database Database
	Wire     Wire `json:",omitzero"`
	// Trials begin with that of the database, if the file has it relayed.
	Trials []*Trial
}

// Request is one kind of request to the service.
type Request struct {
	Name, Method, Path, Port string
	Health                   bool
	// GivenRate is true if the file sets the rate, so that the drill may not raise it.
	GivenRate bool
	// Alone is how long it takes when nothing else is sent.
	Alone        time.Duration
	UsesDatabase bool
}

// Strained reports whether a latency is much more than the request's own work explains.
func (r Request) Strained(latency time.Duration) bool {
	return latency > 3*r.Alone+100*time.Millisecond
}

// Trial is what happened while one dependency was disturbed. It has no phases if the drill did not get that far.
type Trial struct {
	Dependency                   string
	TimeoutWithin, RecoverWithin time.Duration
	LimitWithin                  int
	// SkipErrors is true if the dependency was to be only slow and hung.
	SkipErrors bool `json:",omitempty"`

	// Relayed is true of the database's trial. Its Uses are empty, and its Calls are those to every stand-in.
	Relayed bool `json:",omitempty"`
	// Traces are the indexes of the exchanges that were sent alone, to count their round trips to the database.
	Traces []int `json:",omitempty"`

	// Uses and Rates have an entry for each request.
	Uses  []Use
	Rates []float64
	// Rounds has the routes that are slowed together: each request's first, then each one's second, and so on.
	// A round with no routes has them all.
	Rounds [][]string

	Span
	Phases []Phase
	Probes []Probe
	// BodyProbes are in order of time.
	BodyProbes []BodyProbe `json:",omitempty"`
	// Calls are in order of arrival.
	Calls []Call
	// NotRun says why there are no phases.
	NotRun string
}

// Use is how one request uses one dependency when it is sent alone.
type Use struct {
	// Steps are its calls, in order.
	Steps []Step
	// Always is false if only some requests make them, as behind a cache.
	Always bool
	// Seldom is true if it was seen to call, but too rarely to know how.
	Seldom bool
	// Steady is true if it always made the same number of calls.
	Steady bool
	// Distinct is true if no two calls of one request are the same, and Unique if none is the same as another request's.
	Distinct, Unique bool
}

// Calls reports whether the request is known to call the dependency.
func (u Use) Calls() bool { return len(u.Steps) > 0 }

// To returns the steps that have one of some routes, or all if none is given.
func (u Use) To(routes ...string) []Step {
	return slices.DeleteFunc(slices.Clone(u.Steps), func(s Step) bool { return len(routes) > 0 && !slices.Contains(routes, s.Route) })
}

// Earlier counts the steps before one that have its route.
func (u Use) Earlier(step int) int { return len(Use{Steps: u.Steps[:step]}.To(u.Steps[step].Route)) }

// Step is one call of a request.
type Step struct {
	// Route is a method and a path, in which * stands for any one segment.
	Route string
	// Turn is the same for calls that are made side by side.
	Turn int
	// After is how long after the request it is made, and Takes how long the undisturbed dependency takes to answer it.
	After, Takes time.Duration
	// Later is true if the request is answered without waiting for it.
	Later bool
}

// Kind is what a phase does to the dependency.
type Kind string

// The kinds of phase.
const (
	Baseline Kind = "baseline"
	// Alone has no load. It sends the probes.
	Alone Kind = "alone"
	Slow  Kind = "slow"
	Hung  Kind = "hung"
	// Crowded fails a few of many slow calls, to see whether the others go down with them.
	Crowded Kind = "a few errors"
	// Failing gives every kind of error, and Retrying keeps up the one fault that a request was seen to retry.
	Failing  Kind = "failing"
	Retrying Kind = "retries"
	// SlowAgain repeats the first Slow after the errors, to see whether as many calls still fit.
	SlowAgain Kind = "slow again"
)

// Phase is a stretch with one disturbance, and the wait for the service to be well after it.
type Phase struct {
	Kind Kind
	Span
	// Round is an index of Trial.Rounds.
	Round int
	Delay time.Duration
	// Probe is the index of the probe that a Retrying phase follows.
	Probe int
	// Request is the one that a Queued phase sends.
	Request int `json:",omitempty"`

	Recovery  Span
	Recovered bool
}

// Whole is the phase with its recovery.
func (p Phase) Whole() Span { return Span{p.From, max(p.To, p.Recovery.To)} }

// Target is one call of one request.
type Target struct{ Request, Step int }

// Probe is one request that was sent alone, and one call of it disturbed.
type Probe struct {
	Target
	Fault Fault
	// Every is true if the later calls to that route got the fault too.
	Every bool
	Span
	// Exchange is an index of Record.Exchanges.
	Exchange int
	// Samples were read while the call hung.
	Samples []Sample
	// Statements are those that a transaction which was open then was seen to run at other times.
	Statements []string
}
