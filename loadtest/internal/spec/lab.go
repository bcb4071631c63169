package spec

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Knee stands, in a claim, for the variant at the knee of the lab's sweep.
const Knee = "knee"

// FiguresChart names the chart that draws the figures of a lab's Show as bars.
const FiguresChart = "figures"

// AddedStreams returns the streams of a chart that adds several up, such as "checkout + rush: requests".
// For any other chart it returns nil.
func AddedStreams(chart string) (streams []string) {
	sum, isRequests := strings.CutSuffix(chart, ": requests")
	if !isRequests || !strings.Contains(sum, "+") {
		return nil
	}
	for name := range strings.SplitSeq(sum, "+") {
		streams = append(streams, strings.TrimSpace(name))
	}
	return streams
}

// What a variant may be expected to do that would otherwise refute its lab.
const (
	LostMoney = "lost_money"
	Crash     = "crash"
)

// MaxReplicas is the most order processes in one stack.
const MaxReplicas = 5

// Lab is one experiment.
type Lab struct {
	Name, Title      string
	Question, Answer string
	Lesson           string // Markdown
	// Choices are short answers to the question. The first is right.
	Choices []string
	// Recorded is the saved JSON of one run, or empty.
	Recorded string
	Watch    []string
	Variants []Variant
	Diffs    []Diff
	// Code names the recipes, and the examples of configuration, that show the fix.
	Code []string
	// CodeLines chooses lines of the first recipe for a slide, each by a piece of its text.
	CodeLines []string
	// Chart names the chart that answers the question, such as "checkout: requests". It may be empty.
	Chart string
	// Inspect names some of Probes.
	Inspect []string
	// Sweep, if set, is the setting of which the variants are rising steps.
	Sweep string
	Guide *Guide
	// Play is nil for a lab whose page has no simulation.
	Play  *Play
	Short *Profile
	Full  *Profile // nil if the lab has none
}

// Profile is the lab at one scale.
type Profile struct {
	Name, Note string
	Plan       Plan
	Windows    []Window
	Show       []Row
	Claims     []Claim
}

// Variant is one configuration to put under the load.
type Variant struct {
	Name, Role, Title string
	Settings          map[string]string
	Client            Client
	// Replicas and MaxConnections are as in Plan.
	Replicas, MaxConnections int
	Expect                   string // LostMoney, Crash or empty
	// Faults are added to the profile's.
	Faults []Fault
}

// Guide is a rule of thumb for the swept setting: PerCore × cores + Plus.
type Guide struct {
	Label         string
	PerCore, Plus float64
}

// Diff names two files of services.Source.
type Diff struct {
	Broken, Fixed string
	// BrokenLines and FixedLines choose the lines for a slide, each by a piece of its text.
	BrokenLines, FixedLines []string
}

// Row is a further line of the table: the sum of some figures, divided by the sum of Per if there is one.
type Row struct {
	Label        string
	Figures, Per []string
}

// Claim bounds the sum of Measure, divided by the sum of Per if there is one.
type Claim struct {
	Text            string
	Measure, Per    []Reference
	AtLeast, AtMost *float64
	// Otherwise is said if the claim does not hold. In it, {} stands for the sum of Measure.
	Otherwise string
}

// Reference is one figure of one variant in one window.
type Reference struct {
	Variant string
	Figure  string
	Window  Window
}

// Ballot returns the choices in an order that does not give the right one away, and its place among them.
func (l *Lab) Ballot() (choices []string, right int) {
	if len(l.Choices) == 0 {
		return nil, 0
	}
	right = int(crc32.ChecksumIEEE([]byte(l.Name)) % uint32(len(l.Choices)))
	return slices.Insert(slices.Clone(l.Choices[1:]), right, l.Choices[0]), right
}

// PlanFor gives a variant's settings priority over the lab's, and overrides priority over both.
func (p *Profile) PlanFor(v Variant, overrides map[string]string) Plan {
	plan := p.Plan
	plan.Replicas, plan.MaxConnections = v.Replicas, v.MaxConnections
	plan.Settings = map[string]string{}
	for _, settings := range []map[string]string{p.Plan.Settings, v.Settings, overrides} {
		maps.Copy(plan.Settings, settings)
	}
	plan.Faults = slices.Concat(p.Plan.Faults, v.Faults)
	slices.SortStableFunc(plan.Faults, func(a, b Fault) int { return cmp.Compare(a.At, b.At) })
	plan.Streams = nil
	for _, s := range p.Plan.Streams {
		plan.Streams = append(plan.Streams, v.Client.From(s))
	}
	return plan
}

// Differences describes how a variant's client and stack depart from the usual, in the form of settings.
func (v Variant) Differences() map[string]string {
	values := map[string]string{
		"replicas":           strconv.Itoa(max(v.Replicas, 1)),
		"max_connections":    strconv.Itoa(cmp.Or(v.MaxConnections, 300)),
		"client.retries":     strconv.Itoa(v.Client.Retries),
		"client.retry_after": map[bool]string{false: "ignore", true: "honour"}[v.Client.RetryAfter],
		"client.loop":        map[bool]string{false: "as given", true: "open"}[v.Client.OpenLoop],
		"client.arrivals":    cmp.Or(v.Client.Arrivals, "as given"),
	}
	for _, fault := range v.Faults {
		if s := fault.Session; s != nil {
			values[s.Name+".lock_timeout"], values[s.Name+".retry_every"] = s.LockTimeout.String(), s.RetryEvery.String()
		}
	}
	return values
}

// Name is the row's figures, as a formula.
func (row Row) Name() string {
	sum := strings.Join(row.Figures, " + ")
	if len(row.Per) > 0 {
		return "(" + sum + ") / (" + strings.Join(row.Per, " + ") + ")"
	}
	return sum
}
