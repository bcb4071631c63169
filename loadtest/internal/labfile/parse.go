// Package labfile reads lab files and drill files. What it returns has been checked in full, so nothing has
// to be started to find a mistake in it.
package labfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/spec"
)

// The limits on a lab. They keep a slip of the finger from taking the machine down.
const (
	maxFileSize   = 64 << 10
	maxLessonSize = 256 << 10
	maxDuration   = 15 * time.Minute
	maxRate       = 5000 // over all streams
	maxVUs        = 20000
)

func parse(file, text string) (*spec.Lab, error) {
	root, err := parseYAML(file, text, "lab")
	if err != nil {
		return nil, err
	}
	checkSchema(root.get("schema"))
	root.keys("schema name title duration load windows variants claims", "question choices answer note settings faults watch show inspect sweep diff code chart full")
	root.get("full").keys("", "note duration settings load faults windows claims")
	if root.err != nil {
		return nil, root.err
	}

	lab := &spec.Lab{
		Name:     readName(root.get("name"), new([]string)),
		Title:    root.get("title").text(),
		Question: root.get("question").text(),
		Answer:   root.get("answer").text(),
		Watch:    readWatch(root.get("watch")),
		Variants: readVariants(root.get("variants")),
		Diffs:    readDiffs(root.get("diff")),
		Code:     readCode(root.get("code")),
		Inspect:  readProbes(root.get("inspect")),
	}
	for _, choice := range root.get("choices").list(2) {
		lab.Choices = append(lab.Choices, choice.text())
	}
	readSweep(root.get("sweep"), lab, root.get("variants"))
	lab.Short = readProfile("short", lab, root, nil)
	if full := root.get("full"); full != nil && root.err == nil {
		lab.Full = readProfile("full", lab, root, full)
		if root.err != nil {
			return nil, fmt.Errorf("%w (in the full profile)", root.err)
		}
	}
	if root.err != nil {
		return nil, root.err
	}
	return lab, nil
}

// checkSchema comes first: a later schema may have other keys, so the version is the more useful complaint.
func checkSchema(n *value) {
	if n != nil && n.text() != "1" {
		n.fail("schema must be 1, not %q", n.text())
	}
}

// readProfile reads the keys of root, except those that over replaces.
func readProfile(name string, lab *spec.Lab, root, over *value) *spec.Profile {
	get := func(key string) *value { return cmp.Or(over.get(key), root.get(key)) }

	p := &spec.Profile{Name: name, Note: get("note").text()}
	p.Plan.Duration = get("duration").duration(time.Second, maxDuration)
	p.Plan.Settings = readSettings(root.get("settings"))
	maps.Copy(p.Plan.Settings, readSettings(over.get("settings")))
	p.Plan.Streams = readStreams(get("load"), p.Plan.Duration)
	p.Plan.Faults = readFaults(get("faults"), p.Plan)
	readVariantFaults(root.get("variants"), lab.Variants, p.Plan)
	p.Windows = readWindows(get("windows"), p.Plan.Duration)
	if root.err != nil {
		return nil
	}

	checkArrivals(get("load"), root.get("variants"), lab, p)
	lab.Chart = readChart(root.get("chart"), lab, p.Plan.Streams)
	known := scope{variants: lab.Variants, sweep: lab.Sweep != "", windows: p.Windows, figures: Figures(p.Plan.Streams, lab.Inspect...)}
	known.figures = append(known.figures, sessionFigures(p.Sessions(lab.Variants))...)
	p.Show = readRows(root.get("show"), known)
	p.Claims = readClaims(get("claims"), known)
	for i, v := range lab.Variants {
		item, plan := root.get("variants").items()[i], p.PlanFor(v, nil)
		checkSize(item, plan.Streams)
		checkTails(item, plan, []*value{item.get("faults"), get("faults")}, []*value{item.get("settings"), over.get("settings"), root.get("settings")})
		if v.Role == "fixed" && !slices.ContainsFunc(p.Claims, func(c spec.Claim) bool { return isFloor(c, v) }) {
			item.fail(
				"the fixed variant %q needs a claim with measure: %s.%s.goodput and at_least above 0, or shedding everything would pass as a fix",
				v.Name, v.Name, p.Plan.Streams[0].Name)
		}
	}
	return p
}

func readProbes(n *value) []string {
	var names []string
	for _, item := range n.list(0) {
		name := item.choice(slices.Sorted(maps.Keys(spec.Probes))...)
		if slices.Contains(names, name) {
			item.fail("%q is given twice", name)
		}
		names = append(names, name)
	}
	return names
}

func readWatch(n *value) []string {
	var gates []string
	for _, item := range n.list(0) {
		gate := item.text()
		item.oneOf("gate", gate, catalog.GateNames())
		if slices.Contains(gates, gate) {
			item.fail("%q is watched twice", gate)
		}
		gates = append(gates, gate)
	}
	return gates
}
