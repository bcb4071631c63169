package labfile

import (
	"io/fs"
	"slices"
	"strings"

	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/yamlfile"
	"headroom/services"
)

// curve names the chart of a sweep. A lab has it as the empty name, since it is not a chart over time.
const curve = "curve"

// readChart reads the name of one of the charts that a run with these streams draws.
func readChart(n *yamlfile.Value, lab *spec.Lab, streams []spec.Stream) string {
	charts, names := []string{spec.FiguresChart}, []string{}
	for _, stream := range streams {
		charts, names = append(charts, stream.Name+": requests", stream.Name+": latency"), append(names, stream.Name)
	}
	if added := spec.AddedStreams(n.Text()); added != nil {
		for i, name := range added {
			if n.OneOf("stream", name, names); slices.Contains(added[:i], name) {
				n.Fail("%q is given twice", name)
			}
		}
		return strings.Join(added, " + ") + ": requests"
	}
	charts = append(charts, lab.Watch...)
	if lab.Sweep != "" {
		charts = append(charts, curve)
	}
	if name := n.Choice(charts...); name != curve {
		return name
	}
	return ""
}

func readCode(n *yamlfile.Value) []string {
	var names []string
	for _, item := range n.List(0) {
		name := item.Text()
		item.OneOf("recipe", name, services.RecipeNames())
		if slices.Contains(names, name) {
			item.Fail("%q is given twice", name)
		}
		names = append(names, name)
	}
	return names
}

func readDiffs(n *yamlfile.Value) []spec.Diff {
	var files []string
	_ = fs.WalkDir(services.Source, ".", func(name string, entry fs.DirEntry, _ error) error { // in memory: cannot fail
		if !entry.IsDir() {
			files = append(files, name)
		}
		return nil
	})
	var diffs []spec.Diff
	for _, item := range n.List(0) {
		item.Keys("broken fixed", "")
		diff := spec.Diff{Broken: item.Get("broken").Text(), Fixed: item.Get("fixed").Text()}
		item.Get("broken").OneOf("source file", diff.Broken, files)
		item.Get("fixed").OneOf("source file", diff.Fixed, files)
		diffs = append(diffs, diff)
	}
	return diffs
}
