// Package labfile reads lab files. What it returns has been checked in full, so nothing has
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
	"headroom/loadtest/internal/yamlfile"
	"headroom/services"
)

// The limits on a lab. They keep a slip of the finger from taking the machine down.
const (
	maxLessonSize = 256 << 10
	maxDuration   = 15 * time.Minute
	maxRate       = 5000 // over all streams
	maxVUs        = 20000
)

func parse(file, text string) (*spec.Lab, error) {
	root, err := yamlfile.Parse(file, text, "lab")
	if err != nil {
		return nil, err
	}
	root.CheckSchema()
	root.Keys("schema name title duration load windows variants claims", "question choices answer note settings faults watch show inspect sweep diff code code_lines chart full play")
	root.Get("full").Keys("", "note duration settings load faults windows claims")
	if root.Err() != nil {
		return nil, root.Err()
	}

	lab := &spec.Lab{
		Name:      root.Get("name").Name(new([]string)),
		Title:     root.Get("title").Text(),
		Question:  root.Get("question").Text(),
		Answer:    root.Get("answer").Text(),
		Watch:     readNames(root.Get("watch"), "gate", catalog.GateNames()),
		Variants:  readVariants(root.Get("variants")),
		Diffs:     readDiffs(root.Get("diff")),
		Code:      readNames(root.Get("code"), "recipe", services.RecipeNames()),
		CodeLines: readTexts(root.Get("code_lines")),
		Inspect:   readNames(root.Get("inspect"), "probe", slices.Sorted(maps.Keys(spec.Probes))),
	}
	for _, choice := range root.Get("choices").List(2) {
		lab.Choices = append(lab.Choices, choice.Text())
	}
	readSweep(root.Get("sweep"), lab, root.Get("variants"))
	lab.Short = readProfile("short", lab, root, nil)
	if root.Err() == nil {
		lab.Play = readPlay(root.Get("play"), lab.Short)
	}
	if full := root.Get("full"); full != nil && root.Err() == nil {
		lab.Full = readProfile("full", lab, root, full)
		if root.Err() != nil {
			return nil, fmt.Errorf("%w (in the full profile)", root.Err())
		}
	}
	if root.Err() != nil {
		return nil, root.Err()
	}
	return lab, nil
}

// readProfile reads the keys of root, except those that over replaces.
func readProfile(name string, lab *spec.Lab, root, over *yamlfile.Value) *spec.Profile {
	get := func(key string) *yamlfile.Value { return cmp.Or(over.Get(key), root.Get(key)) }

	p := &spec.Profile{Name: name, Note: get("note").Text()}
	p.Plan.Duration = get("duration").Duration(time.Second, maxDuration)
	p.Plan.Settings = readSettings(root.Get("settings"))
	maps.Copy(p.Plan.Settings, readSettings(over.Get("settings")))
	p.Plan.Streams = readStreams(get("load"), p.Plan.Duration)
	p.Plan.Faults = readFaults(get("faults"), p.Plan)
	readVariantFaults(root.Get("variants"), lab.Variants, p.Plan)
	p.Windows = readWindows(get("windows"), p.Plan.Duration)
	if root.Err() != nil {
		return nil
	}

	checkArrivals(get("load"), root.Get("variants"), lab, p)
	lab.Chart = readChart(root.Get("chart"), lab, p.Plan.Streams)
	known := scope{variants: lab.Variants, sweep: lab.Sweep != "", windows: p.Windows, figures: Figures(p.Plan.Streams, lab.Inspect...)}
	known.figures = append(known.figures, sessionFigures(p.Sessions(lab.Variants))...)
	p.Show = readRows(root.Get("show"), known)
	p.Claims = readClaims(get("claims"), known)
	for i, v := range lab.Variants {
		item, plan := root.Get("variants").Items()[i], p.PlanFor(v, nil)
		checkSize(item, plan.Streams)
		checkTails(item, plan, []*yamlfile.Value{item.Get("faults"), get("faults")}, []*yamlfile.Value{item.Get("settings"), over.Get("settings"), root.Get("settings")})
		if v.Role == "fixed" && !slices.ContainsFunc(p.Claims, func(c spec.Claim) bool { return isFloor(c, v) }) {
			item.Fail(
				"the fixed variant %q needs a claim with measure: %s.%s.goodput and at_least above 0, or shedding everything would pass as a fix",
				v.Name, v.Name, p.Plan.Streams[0].Name)
		}
	}
	return p
}

// readNames reads a list of known names, with none given twice.
func readNames(n *yamlfile.Value, what string, known []string) []string {
	var names []string
	for _, item := range n.List(0) {
		name := item.Text()
		item.OneOf(what, name, known)
		if slices.Contains(names, name) {
			item.Fail("%q is given twice", name)
		}
		names = append(names, name)
	}
	return names
}
