package record

import (
	"slices"
	"strings"
	"time"
)

// Call is one call from the service to a stand-in.
type Call struct {
	Arrived, Ended Time
	Route          string
	// Key is the same for calls with the same method, URL, body and idempotency key. Keys count up from 1.
	Key   int
	Fault Fault
	End   End
	// Status is 0 if the call got no answer.
	Status int
}

// Fault is what a stand-in does to a call in place of answering it.
type Fault uint8

// The faults.
const (
	NoFault Fault = iota
	Hang
	Status500
	Status503
	Status429
	// Drop closes the connection.
	Drop
	// Stall stops an answer half way.
	Stall
)

// Errors are the faults that end a call at once.
var Errors = []Fault{Status500, Status503, Status429, Drop}

// Status is 0 for a fault that gives no answer.
func (f Fault) Status() int { return map[Fault]int{Status500: 500, Status503: 503, Status429: 429}[f] }

// String completes "after ...".
func (f Fault) String() string {
	return map[Fault]string{Hang: "a timeout", Status500: "a 500", Status503: "a 503", Status429: "a 429", Drop: "a dropped connection", Stall: "an answer that stalled"}[f]
}

// End is what became of a call.
type End uint8

// The ends of a call.
const (
	InFlight End = iota
	// Answered got the fixed reply or the upstream's answer.
	Answered
	// Failed got its Fault.
	Failed
	// HungUp was closed from the service's side.
	HungUp
	// Released got a 503, because the drill ended, or because it had hung and so may not reach the upstream.
	Released
	// NoRoom and TooLarge met a ceiling of ours, which says nothing about the service.
	NoRoom
	TooLarge
	// UpstreamDown got a 502, because the upstream gave no answer.
	UpstreamDown
)

// Open is the time for which it was in flight.
func (c Call) Open() Span { return Span{c.Arrived, c.Ended} }

// GivenUp leaves out a call that was closed at once, which no timeout explains.
func (c Call) GivenUp() bool { return c.End == HungUp && c.Open().Length() >= 20*time.Millisecond }

// Matches reports whether a call's route is one of the patterns. With no patterns, any is.
func Matches(patterns []string, route string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		return pattern == route || strings.Contains(pattern, "*") && Generalize(pattern, route) == pattern
	})
}

// Generalize returns the pattern that matches both routes, or "" if their methods or depths differ.
func Generalize(a, b string) string {
	segments, others := strings.Split(a, "/"), strings.Split(b, "/")
	if len(segments) != len(others) || segments[0] != others[0] {
		return ""
	}
	for i := range segments {
		if segments[i] != others[i] {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}
