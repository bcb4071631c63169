package labfile

import (
	"cmp"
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
	charts, names := []string{spec.FiguresChart}, streamNames(streams)
	for _, name := range names {
		charts = append(charts, name+": requests", name+": latency")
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
		item.Keys("broken fixed", "broken_lines fixed_lines")
		diffs = append(diffs, spec.Diff{
			Broken: readSource(item.Get("broken"), files), BrokenLines: readTexts(item.Get("broken_lines")),
			Fixed: readSource(item.Get("fixed"), files), FixedLines: readTexts(item.Get("fixed_lines")),
		})
	}
	return diffs
}

func readTexts(n *yamlfile.Value) (texts []string) {
	for _, item := range n.List(0) {
		texts = append(texts, item.Text())
	}
	return texts
}

// moved has the present path of each source file that older lab files name by another.
var moved = map[string]string{
	"order/internal/checkout/checkout_cancel_unknown.go":    "order/internal/broken/checkout_cancel_unknown.go",
	"order/internal/checkout/checkout_one_tx.go":            "order/internal/broken/checkout_one_tx.go",
	"order/internal/checkout/checkout_retry_unkeyed.go":     "order/internal/broken/checkout_retry_unkeyed.go",
	"order/internal/checkout/checkout_second_connection.go": "order/internal/broken/checkout_second_connection.go",
	"order/internal/sessions/lookup_locked.go":              "order/internal/broken/lookup_locked.go",
	"order/internal/sessions/lookup_narrow.go":              "order/internal/broken/lookup_narrow.go",
}

func readSource(n *yamlfile.Value, files []string) string {
	path := cmp.Or(moved[n.Text()], n.Text())
	n.OneOf("source file", path, files)
	return path
}
