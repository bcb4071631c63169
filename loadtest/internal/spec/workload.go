// Package spec is a lab as plain data: its variants and claims, the streams of requests and faults that
// it puts a stack under, and the windows in which it measures. Every time counts from the start of the load.
package spec

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Kinds are the requests that a stream can send. Each has an entry in k6/requests.js, and one in
// package model if it can be predicted.
var Kinds = map[string]Kind{
	"checkout": {Calls: 1},
	"read":     {},
	"summary":  {Calls: 3},
	"health":   {},

	"hot_checkout": {Calls: 1},
	"signed_read":  {Calls: 1},
	"receipt":      {},
	"explanation":  {Calls: 1},
	"login":        {Service: "auth"},
	"introspect":   {Service: "auth"},

	"database_lookup": {Service: "tools"},
	"file_scan":       {Service: "tools"},
	"crm_lookup":      {Service: "tools", Calls: 1},
}

// Kind is one sort of request.
type Kind struct {
	// Calls is the most outbound calls that one request has open at once.
	Calls int
	// Service is the one that answers, unless that is order.
	Service string
}

// Stream is one part of the load: an open loop of Rate requests a second, or else a closed loop of
// Users who each wait for an answer and then think.
type Stream struct {
	Name     string
	Request  string
	Deadline time.Duration
	From     time.Duration
	Until    time.Duration

	Rate float64
	// RampTo, if set, is the rate at Until. The rate goes there in a straight line from Rate at From.
	RampTo float64
	// Random makes the arrivals a Poisson process, drawn from Seed and Name. A Seed of 0 stands for 1.
	Random bool
	Seed   uint64
	// MaxVUs, if set, caps the requests in flight. Those that are due beyond it are not sent.
	MaxVUs int

	Users int
	Think time.Duration
	Ramp  time.Duration

	// PerSession, if set, is how many requests in a row share a session that has not been seen before.
	PerSession     int
	NewConnections bool
	ViaNginx       bool
	Client         Client
}

// Client is the behaviour of whoever sends a stream, for a lab whose lesson is about that.
type Client struct {
	// Retries is the most retries of a 503, and RetryAfter whether they wait as it asks.
	Retries    int
	RetryAfter bool
	// OpenLoop sends what a closed loop's users would if every answer came at once.
	OpenLoop bool
	// Arrivals, if set, is Even or Random, and replaces what each open loop has.
	Arrivals string
}

// The kinds of arrivals, as a lab file names them.
const (
	Even   = "even"
	Random = "random"
)

// From returns the stream as this client sends it.
func (c Client) From(s Stream) Stream {
	s.Client = c
	if c.OpenLoop && !s.Open() {
		s.Rate, s.Users, s.Think, s.Ramp = float64(s.Users)/s.Think.Seconds(), 0, 0, 0
	}
	if c.Arrivals != "" && s.Open() {
		s.Random = c.Arrivals == Random
	}
	return s
}

// Open reports whether requests are sent on schedule, whatever became of earlier ones.
func (s Stream) Open() bool { return s.Rate > 0 }

// VUs is the most requests that the stream can have in flight.
func (s Stream) VUs() int {
	if !s.Open() {
		return s.Users
	}
	// A request that times out keeps its VU a moment longer than the deadline.
	const slack = 100 * time.Millisecond
	vus := int(math.Ceil(s.Rate*min(s.Deadline+slack, s.Until-s.From).Seconds())) + 1
	if s.Scheduled() {
		vus = s.Schedule().busiest(s.Deadline+slack) + 1
	}
	return min(vus, cmp.Or(s.MaxVUs, vus))
}

// Descriptors is the most file descriptors that the streams can make one process hold: for each
// request in flight, its own connection and one for each call.
func Descriptors(streams []Stream) int {
	total := 256 // pools, logs, listeners and scrapes
	for _, s := range streams {
		total += s.VUs() * (1 + Kinds[s.Request].Calls)
	}
	return total
}

// Window is a stretch of the load that includes From and excludes To.
type Window struct {
	Name     string
	From, To time.Duration
}

// Seconds is the length of the window.
func (w Window) Seconds() float64 { return (w.To - w.From).Seconds() }

// Overlap is how many seconds the window shares with the stretch between from and to.
func (w Window) Overlap(from, to time.Duration) float64 {
	return max(0, min(w.To, to)-max(w.From, from)).Seconds()
}

// Plan is everything that is done to one stack.
type Plan struct {
	Duration time.Duration
	// Settings are those that differ from the defaults at the start, by full name.
	Settings map[string]string
	// Replicas is the number of order processes, and MaxConnections PostgreSQL's limit. 0 is the usual.
	Replicas, MaxConnections int
	Streams                  []Stream
	Faults                   []Fault // in order of time
}

// Random reports whether the requests of any stream arrive at random.
func (p Plan) Random() bool {
	return slices.ContainsFunc(p.Streams, func(s Stream) bool { return s.Random })
}
