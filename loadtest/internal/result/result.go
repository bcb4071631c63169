// Package result is the saved outcome of a lab run. Its JSON is a public format: add fields, and
// never rename or remove one. A nil figure was not measured, or the model does not apply.
package result

import (
	"slices"
	"time"
)

// Schema is the version of the JSON form of a Result.
const Schema = 1

// Verdict is what a run says of a lab's claims.
type Verdict string

// The verdicts. Inconclusive needs a measured disturbance or a partial run, and never hides a broken money rule.
const (
	Confirmed    Verdict = "confirmed"
	Refuted      Verdict = "refuted"
	Inconclusive Verdict = "inconclusive"
)

// Worse reports whether a is a worse verdict than b.
func Worse(a, b Verdict) bool {
	order := []Verdict{Confirmed, Inconclusive, Refuted}
	return slices.Index(order, a) > slices.Index(order, b)
}

// Result is one lab, run once or more. With repeats, it details the first run that had the worst verdict.
type Result struct {
	Schema  int     `json:"schema"`
	Lab     string  `json:"lab"`
	Title   string  `json:"title"`
	Verdict Verdict `json:"verdict"`
	// Reason says why the verdict is inconclusive.
	Reason string `json:"reason,omitempty"`
	// Disturbances say what was measured that makes the figures untrustworthy.
	Disturbances []string `json:"disturbances,omitempty"`
	// SecondRuns are the variants that were disturbed and ran once more. Variants has their second runs.
	SecondRuns []SecondRun `json:"second_runs,omitempty"`
	// Claims are the lab's own, and then any check that failed, so that they always show what refuted it.
	Claims []Claim `json:"claims"`
	// Checks are what every lab must pass: the money audit, and that no service died.
	Checks []Claim `json:"checks,omitempty"`
	// Skipped names the lab's variants that were not run.
	Skipped []string `json:"skipped,omitempty"`
	// Unjudged are the texts of claims about those, or about the knee of a sweep that was not made.
	Unjudged []string  `json:"unjudged,omitempty"`
	Variants []Variant `json:"variants"`
	// PredictionMisses are the predictions of goodput that were over 15% out. They refute nothing.
	PredictionMisses []Miss `json:"prediction_misses,omitempty"`
	// Sweep is set for a lab whose variants are steps of one setting.
	Sweep *Sweep `json:"sweep,omitempty"`
	// Repeats has one entry for each run, when there was more than one.
	Repeats []Repeat `json:"repeats,omitempty"`

	Profile   string            `json:"profile"` // short or full
	Note      string            `json:"note,omitempty"`
	Overrides map[string]string `json:"overrides,omitempty"`
	Faults    []Fault           `json:"faults,omitempty"`
	Started   time.Time         `json:"started"`
	Seconds   float64           `json:"seconds"`
	Machine   Machine           `json:"machine"`
	// Report is the path of the HTML report.
	Report string `json:"report,omitempty"`
	// ReportURL is where a live stack serves it.
	ReportURL string `json:"report_url,omitempty"`
}

// Claim is one statement of the lab, with the figure that decided it.
type Claim struct {
	Text    string   `json:"text"`
	Holds   bool     `json:"holds"`
	Figure  *float64 `json:"figure"`
	AtLeast *float64 `json:"at_least,omitempty"`
	AtMost  *float64 `json:"at_most,omitempty"`
	// Ratio is true when Figure is one measure divided by another.
	Ratio bool `json:"ratio,omitempty"`
	// Unit is that of Figure and the bounds: a symbol of package spec, or what is counted. With "share", 1 is 100%.
	Unit string `json:"unit,omitempty"`
	// Detail gives the figure's parts, such as "100.1 ÷ 49.2", or why there is none.
	Detail string `json:"detail,omitempty"`
	// Advice is what the lab has to say when the claim does not hold.
	Advice string `json:"advice,omitempty"`
	// Disturbed is true if Holds shows nothing, because of one of the result's Disturbances.
	Disturbed bool `json:"disturbed,omitempty"`
}

// SecondRun says why a variant ran once more.
type SecondRun struct {
	Variant string `json:"variant"`
	Reason  string `json:"reason"`
}

// Miss is a stream whose goodput in one window was far from the model's.
type Miss struct {
	Variant   string  `json:"variant"`
	Window    string  `json:"window"`
	Stream    string  `json:"stream"`
	Predicted float64 `json:"predicted"`
	Measured  float64 `json:"measured"`
	// LeavesOut is what the model knows nothing of.
	LeavesOut []string `json:"model_leaves_out"`
}

// KneeGain is the least rise in goodput for which the next step of a sweep is worth taking.
const KneeGain = 0.1

// Sweep is a curve over one setting, in the first window.
type Sweep struct {
	Setting string `json:"setting"`
	// Values has the setting's value in each of the result's variants, in rising order.
	Values []float64 `json:"values"`
	// Knee is the value at which Rule says to stop, or nil if it never does.
	Knee *float64 `json:"knee"`
	Rule string   `json:"rule"`
	// Guide is a rule of thumb to show beside the knee.
	Guide *Figure `json:"guide,omitempty"`
}

// Fault is a change made to the stack under load.
type Fault struct {
	At   float64 `json:"at_s"`
	Text string  `json:"text"`
	// Variants names those in which it happened, unless that is all of them. Text then names them too.
	Variants []string `json:"variants,omitempty"`
}

// Repeat is the short form of one run.
type Repeat struct {
	Verdict Verdict `json:"verdict"`
	Claims  []Claim `json:"claims"`
	// Goodput is the headline goodput of each variant, by name.
	Goodput map[string]float64 `json:"goodput"`
}

// Machine is where the figures were measured.
type Machine struct {
	OS       string `json:"os"`
	Arch     string `json:"arch"`
	Cores    int    `json:"cores"`
	Go       string `json:"go"`
	K6       string `json:"k6"`
	Postgres string `json:"postgres"`
}
