package file

import "time"

// Fresh stands, in a request's URL, headers and body, for a value that is new each time it is sent.
const Fresh = "{{fresh}}"

// MaxDuration is how long a drill may take in all.
const MaxDuration = 30 * time.Minute

// Drill is a test of somebody's own service, from outside.
type Drill struct {
	Name string
	// Database and Health are URLs. Either may be empty.
	Database, Health string
	Dependencies     []Dependency
	Requests         []Request
	// TimeoutWithin is how long a caller may wait for a hung dependency before it counts as having no timeout.
	TimeoutWithin time.Duration
	// LimitWithin is how many calls may be in flight at one dependency before it counts as having no limit.
	LimitWithin int
	// Secrets are the texts that nothing may print or save.
	Secrets []string
}

// Dependency is a port of ours that the service calls. It gives Reply, or else passes each call to Upstream.
type Dependency struct {
	Name, Listen string
	Reply        *Reply
	Upstream     string
}

// Reply is a dependency's answer to every call.
type Reply struct {
	Status  int
	Headers map[string]string
	Body    string
}

// Request is one request to the service, sent Rate times a second.
type Request struct {
	Name, Method, URL string
	Headers           map[string]string
	Body              string
	Rate              float64
}
