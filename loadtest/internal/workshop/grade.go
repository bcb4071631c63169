package workshop

import "headroom/loadtest/internal/result"

// The verdicts. Inconclusive means that nothing failed for certain, and that the machine may have decided
// some requirement, in a second try too.
const (
	Pass         = "pass"
	Fail         = "fail"
	Inconclusive = "inconclusive"
)

// The stages of a check.
const (
	Compile   = "compile"
	Behaviour = "behaviour"
	Load      = "load"
	Money     = "money"
)

// A Grade is the outcome of a check. Its JSON is a public format.
type Grade struct {
	Schema   int       `json:"schema"`
	Exercise string    `json:"exercise"`
	Verdict  string    `json:"verdict"`
	Findings []Finding `json:"findings"`
	// Evidence is what the load's probes saw, if it failed.
	Evidence     []result.Evidence `json:"evidence,omitempty"`
	Disturbances []string          `json:"disturbances,omitempty"`
	// SecondTries has the reason for each stage that was disturbed and tried once more.
	SecondTries []string `json:"second_tries,omitempty"`
	// Report is the path of the load's HTML report.
	Report string `json:"report,omitempty"`
}

// A Finding is one requirement. If it does not hold, Seen says what happened and where to look.
type Finding struct {
	Stage string `json:"stage"`
	Text  string `json:"text"`
	Holds bool   `json:"holds"`
	Seen  string `json:"seen,omitempty"`
	// Disturbed is true if the machine, and not the code, may have decided Holds.
	Disturbed bool `json:"disturbed,omitempty"`
}
