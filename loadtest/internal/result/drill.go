package result

import "time"

// The verdicts of a drill, beside Inconclusive.
const (
	DrillFindings  = "findings"
	DrillNoFinding = "no_finding"
)

// DrillStalled begins the Reason of a drill that a busy machine made inconclusive.
const DrillStalled = "The drill fell behind its schedule"

// Drill is what lab drill saw of a service. Its lists are never null.
type Drill struct {
	Schema   int       `json:"schema"`
	Findings []Finding `json:"findings"`
	// Held are the faults that the service was seen not to have.
	Held []DrillNote `json:"held"`
	// CannotTell are the faults on which there is no evidence either way.
	CannotTell []DrillNote `json:"cannot_tell"`
	// Accepted are the findings that the file knows of, and NotFound those that it accepts and that were not found.
	Accepted []Finding   `json:"accepted"`
	NotFound []DrillNote `json:"accepted_not_found"`
	// NotLookedFor are faults for which the drill has no check.
	NotLookedFor []string `json:"not_looked_for"`
	// Verdict is "findings", "no_finding" or "inconclusive", and Reason explains the last.
	Verdict string `json:"verdict"`
	Reason  string `json:"reason,omitempty"`

	Name         string            `json:"name"`
	Requests     []DrillRequest    `json:"requests"`
	Dependencies []DrillDependency `json:"dependencies"`
	// Database is nil unless it was relayed.
	Database *DrillDatabase `json:"database,omitempty"`
	Started  time.Time      `json:"started"`
	Seconds  float64        `json:"seconds"`
	// BehindSeconds is how long the sender was behind its schedule, in all.
	BehindSeconds float64 `json:"behind_seconds"`
	// Report is the path of the HTML report.
	Report string `json:"report,omitempty"`
}

// Finding is a fault that the service has.
type Finding struct {
	Cause      string `json:"cause"`
	Dependency string `json:"dependency"`
	// Check names the search for the fault, and Title says what was found.
	Check string `json:"check"`
	Title string `json:"title"`
	// Requests names those that showed it.
	Requests []string `json:"requests"`
	// Evidence is what was measured, and Cost what the fault will do in an outage.
	Evidence string `json:"evidence"`
	Cost     string `json:"cost"`
	// Lab teaches the fault, and Recipe mends it. Either may be empty.
	Lab    string `json:"lab"`
	Recipe string `json:"recipe"`
	// Queries are statements of a transaction that was held open, without their literals.
	Queries  []string  `json:"queries,omitempty"`
	Suspects []Suspect `json:"suspects"`
	// Reason is the file's, for a finding that it accepts.
	Reason string      `json:"reason,omitempty"`
	Chart  *DrillChart `json:"chart,omitempty"`
}

// Suspect is the usual way to a fault in one stack, and its fix.
type Suspect struct {
	Stack string `json:"stack"`
	Look  string `json:"look_for"`
	Fix   string `json:"fix"`
}

// DrillChart shows the part of a drill in which a finding was seen. Its times are in seconds from its own start.
type DrillChart struct {
	Title   string      `json:"title"`
	Caption string      `json:"caption"`
	Unit    string      `json:"unit"`
	Step    float64     `json:"step"`
	Phases  []Window    `json:"phases"`
	Lines   []DrillLine `json:"lines"`
}

// DrillLine is one line of a DrillChart. Look is a class of the charts' style sheet.
type DrillLine struct {
	Name    string     `json:"name"`
	Meaning string     `json:"meaning"`
	Look    string     `json:"look"`
	Values  []*float64 `json:"values"`
}

// DrillRequest is one of the file's requests, or the health route.
type DrillRequest struct {
	Name   string `json:"name"`
	Method string `json:"method"`
	Path   string `json:"path"`
}

// DrillNote says what was measured of one fault at one dependency, or why nothing could be.
type DrillNote struct {
	Cause      string `json:"cause"`
	Dependency string `json:"dependency"`
	Check      string `json:"check"`
	Text       string `json:"text"`
	// Inconclusive is true if this makes the whole drill so, unless it has a finding.
	Inconclusive bool `json:"inconclusive,omitempty"`
}

// DrillDependency is what was measured while one dependency was disturbed.
type DrillDependency struct {
	Name string `json:"name"`
	// UsedBy names the requests that call it.
	UsedBy []string `json:"used_by"`
	// Rates has the requests a second that were sent, by name.
	Rates map[string]float64 `json:"rates"`
	// Limit is the most calls in flight that the service allows, and TimeoutMS how long it waits for one.
	Limit     *int     `json:"limit"`
	TimeoutMS *float64 `json:"timeout_ms"`
	// Phases are in seconds from the start of Timeline. Each has a stream for each request and for the health route.
	Phases   []Window `json:"phases"`
	Timeline []Series `json:"timeline"`
}

// DrillDatabase is what was measured of the service's pool. A figure that could not be is null.
type DrillDatabase struct {
	// PoolSize is the most connections that carried a statement at once, and WaitMS how long a request waits for one.
	PoolSize *int               `json:"pool_size"`
	WaitMS   *float64           `json:"wait_ms"`
	Requests []DrillDatabaseUse `json:"requests"`
	// At Rate requests a second, mixed as the drill sent them, the pool is full once a round trip takes FullAtLatencyMS.
	Rate            float64  `json:"rate"`
	FullAtLatencyMS *float64 `json:"full_at_latency_ms"`
}

// DrillDatabaseUse is how one request uses the database when it is sent alone.
type DrillDatabaseUse struct {
	Name string `json:"name"`
	// RoundTrips include pings, BEGIN and COMMIT.
	RoundTrips int `json:"round_trips"`
	// HoldMS is how long it keeps a connection, so that FullAtRate of it a second fill the pool.
	HoldMS     float64  `json:"hold_ms"`
	FullAtRate *float64 `json:"full_at_rate"`
}
