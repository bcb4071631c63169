package labfile

import (
	"io/fs"
	"slices"
	"strings"

	"headroom/loadtest/internal/spec"
	"headroom/services"
)

// curve names the chart of a sweep. A lab has it as the empty name, since it is not a chart over time.
const curve = "curve"

// readChart reads the name of one of the charts that a run with these streams draws.
func readChart(n *value, lab *spec.Lab, streams []spec.Stream) string {
	charts, names := []string{spec.FiguresChart}, []string{}
	for _, stream := range streams {
		charts, names = append(charts, stream.Name+": requests", stream.Name+": latency"), append(names, stream.Name)
	}
	if added := spec.AddedStreams(n.text()); added != nil {
		for i, name := range added {
			if n.oneOf("stream", name, names); slices.Contains(added[:i], name) {
				n.fail("%q is given twice", name)
			}
		}
		return strings.Join(added, " + ") + ": requests"
	}
	charts = append(charts, lab.Watch...)
	if lab.Sweep != "" {
		charts = append(charts, curve)
	}
	if name := n.choice(charts...); name != curve {
		return name
	}
	return ""
}

func readCode(n *value) []string {
	var names []string
	for _, item := range n.list(0) {
		name := item.text()
		item.oneOf("recipe", name, services.RecipeNames())
		if slices.Contains(names, name) {
			item.fail("%q is given twice", name)
		}
		names = append(names, name)
	}
	return names
}

func readDiffs(n *value) []spec.Diff {
	var files []string
	_ = fs.WalkDir(services.Source, ".", func(name string, entry fs.DirEntry, _ error) error { // in memory: cannot fail
		if !entry.IsDir() {
			files = append(files, name)
		}
		return nil
	})
	var diffs []spec.Diff
	for _, item := range n.list(0) {
		item.keys("broken fixed", "")
		diff := spec.Diff{Broken: item.get("broken").text(), Fixed: item.get("fixed").text()}
		item.get("broken").oneOf("source file", diff.Broken, files)
		item.get("fixed").oneOf("source file", diff.Fixed, files)
		diffs = append(diffs, diff)
	}
	return diffs
}
