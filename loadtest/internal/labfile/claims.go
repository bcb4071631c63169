package labfile

import (
	"cmp"
	"slices"
	"strings"

	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/yamlfile"
)

// scope is what claims and rows can refer to.
type scope struct {
	variants []spec.Variant
	sweep    bool
	windows  []spec.Window
	figures  []string
}

func readClaims(n *yamlfile.Value, known scope) []spec.Claim {
	var claims []spec.Claim
	for _, item := range n.List(1) {
		item.Keys("text measure", "per at_least at_most otherwise")
		c := spec.Claim{
			Text:    item.Get("text").Text(),
			Measure: readReferences(item.Get("measure"), known),
			Per:     readReferences(item.Get("per"), known),
			AtLeast: readBound(item.Get("at_least")),
			AtMost:  readBound(item.Get("at_most")),

			Otherwise: item.Get("otherwise").Text(),
		}
		switch {
		case c.AtLeast == nil && c.AtMost == nil:
			item.Fail("a claim needs at_least, at_most or both")
		case c.AtLeast != nil && c.AtMost != nil && *c.AtLeast > *c.AtMost:
			item.Fail("at_least is above at_most, so the claim can never hold")
		case slices.ContainsFunc(claims, func(other spec.Claim) bool { return other.Text == c.Text }):
			item.Fail("another claim has the same text")
		}
		claims = append(claims, c)
	}
	return claims
}

func readBound(n *yamlfile.Value) *float64 {
	if n == nil {
		return nil
	}
	return new(n.Number(0, 1e9))
}

// readReferences reads one or more of VARIANT.FIGURE[@WINDOW].
func readReferences(n *yamlfile.Value, known scope) []spec.Reference {
	var variants, windows []string
	for _, v := range known.variants {
		variants = append(variants, v.Name)
	}
	if known.sweep {
		variants = append(variants, spec.Knee)
	}
	for _, w := range known.windows {
		windows = append(windows, w.Name)
	}

	var references []spec.Reference
	for _, item := range n.OneOrMore() {
		name, window, hasWindow := strings.Cut(item.Text(), "@")
		if !hasWindow {
			window = windows[0]
		}
		variant, figure, ok := strings.Cut(name, ".")
		if !ok {
			item.Fail("%s must have the form VARIANT.FIGURE or VARIANT.FIGURE@WINDOW, not %q", item.Key, item.Text())
		}
		item.OneOf("variant", variant, variants)
		reference := spec.Reference{Variant: variant, Figure: readFigure(item, strings.TrimSpace(figure), known)}
		if i := item.OneOf("window", strings.TrimSpace(window), windows); i >= 0 {
			reference.Window = known.windows[i]
		}
		references = append(references, reference)
	}
	return references
}

func readFigure(at *yamlfile.Value, name string, known scope) string {
	at.OneOf("figure", name, known.figures)
	return name
}

func readRows(n *yamlfile.Value, known scope) []spec.Row {
	var rows []spec.Row
	for _, item := range n.List(0) {
		item.Keys("figure", "per label")
		var row spec.Row
		for _, name := range item.Get("figure").OneOrMore() {
			row.Figures = append(row.Figures, readFigure(name, name.Text(), known))
		}
		for _, name := range item.Get("per").OneOrMore() {
			row.Per = append(row.Per, readFigure(name, name.Text(), known))
		}
		row.Label = cmp.Or(item.Get("label").Text(), row.Name())
		if slices.ContainsFunc(rows, func(other spec.Row) bool { return other.Name() == row.Name() }) {
			item.Fail("%q is shown twice", row.Name())
		}
		rows = append(rows, row)
	}
	return rows
}

func isFloor(c spec.Claim, v spec.Variant) bool {
	return c.AtLeast != nil && *c.AtLeast > 0 && !slices.ContainsFunc(c.Measure, func(m spec.Reference) bool {
		return m.Variant != v.Name || !strings.HasSuffix(m.Figure, ".goodput")
	})
}
