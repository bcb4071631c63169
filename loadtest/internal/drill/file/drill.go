package file

import (
	"regexp"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"headroom/loadtest/internal/drill/secret"
)

// MaxDuration is how long a drill may take in all.
const MaxDuration = 30 * time.Minute

// The ceilings on the load, in requests a second.
const (
	MaxRequestRate = 250
	MaxRate        = 500 // over all requests
)

// HealthName is the name under which the health route is sent and shown. No request can have it.
const HealthName = "health"

// Drill is a test of somebody's own service, from outside.
type Drill struct {
	Name string
	// Database is nil if the file names none.
	Database *pgconn.Config
	// Relay is nil unless the file has database_listen.
	Relay *Relay
	// Replicas and MaxConnections are those of production, or 0 if the file does not say.
	Replicas, MaxConnections int
	// Health is a URL, or empty.
	Health       string
	Dependencies []Dependency
	// Login is sent before the load, and again after a 401.
	Login    []Step
	Requests []Request
	// RecoverWithin is how long the service may take to be well again after a dependency is.
	RecoverWithin time.Duration
	Accept        []Accepted
	Secrets       *secret.Set
	// SkipErrors leaves out the phases in which a dependency fails. OnlyPool leaves out all but the queueing
	// of requests for the database's connections. No key of the file sets either.
	SkipErrors, OnlyPool bool
}

// Dependency is a port of ours that the service calls. It gives Reply, or else passes each call to Upstream.
type Dependency struct {
	Name, Listen string
	Reply        *Reply
	Upstream     string
	// TimeoutWithin is how long a caller may wait for it before that counts as having no timeout.
	TimeoutWithin time.Duration
	// LimitWithin is how many calls may be in flight at it before that counts as having no limit.
	LimitWithin int
}

// DatabaseName stands for the database where a dependency is named.
const DatabaseName = "database"

// Relay is a port of ours that leads to the database. Its limits are those at the top of the file.
type Relay struct {
	Listen        string
	TimeoutWithin time.Duration
	LimitWithin   int
}

// Reply is a dependency's answer to every call.
type Reply struct {
	Status  int
	Headers map[string]string
	Body    string
}

// Request is one kind of request to the service.
type Request struct {
	Name string
	// Before is sent ahead of Step, each time.
	Before []Step
	Step
	// Rate is in requests a second. It is 0 if the drill is to find one.
	Rate float64
	// Values has lists, by the name of a placeholder. Each request takes the next item of each.
	Values map[string][]string
}

// Step is one HTTP request. Its URL, headers, body and Contains may hold placeholders: see Fill.
type Step struct {
	Method, URL string
	Headers     map[string]string
	Body        string
	// Binary is true of a body that is sent as it is, whatever it seems to hold.
	Binary bool
	// Expect lists the statuses of a success. If it is empty, any 2xx is one, and in a step that only
	// leads up to a request, any 3xx too.
	Expect []int
	// Contains is a text that the body of a success has.
	Contains string
	Save     []Save
}

// Save takes a value from an answer, for a placeholder of that Name. One of the other fields is set.
type Save struct {
	Name string
	// JSON is a path for gjson, such as data.items.0.id.
	JSON, Header, Cookie string
	// Pattern has one group, which is the value.
	Pattern *regexp.Regexp
}

// Accepted is a known finding, which does not fail the drill.
type Accepted struct{ Cause, Dependency, Reason string }
