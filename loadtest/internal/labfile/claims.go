package labfile

import (
	"cmp"
	"slices"
	"strings"

	"headroom/loadtest/internal/spec"
)

// scope is what claims and rows can refer to.
type scope struct {
	variants []spec.Variant
	sweep    bool
	windows  []spec.Window
	figures  []string
}

func readClaims(n *value, known scope) []spec.Claim {
	var claims []spec.Claim
	for _, item := range n.list(1) {
		item.keys("text measure", "per at_least at_most otherwise")
		c := spec.Claim{
			Text:    item.get("text").text(),
			Measure: readReferences(item.get("measure"), known),
			Per:     readReferences(item.get("per"), known),
			AtLeast: readBound(item.get("at_least")),
			AtMost:  readBound(item.get("at_most")),

			Otherwise: item.get("otherwise").text(),
		}
		switch {
		case c.AtLeast == nil && c.AtMost == nil:
			item.fail("a claim needs at_least, at_most or both")
		case c.AtLeast != nil && c.AtMost != nil && *c.AtLeast > *c.AtMost:
			item.fail("at_least is above at_most, so the claim can never hold")
		case slices.ContainsFunc(claims, func(other spec.Claim) bool { return other.Text == c.Text }):
			item.fail("another claim has the same text")
		}
		claims = append(claims, c)
	}
	return claims
}

func readBound(n *value) *float64 {
	if n == nil {
		return nil
	}
	return new(n.number(0, 1e9))
}

// readReferences reads one or more of VARIANT.FIGURE[@WINDOW].
func readReferences(n *value, known scope) []spec.Reference {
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
	for _, item := range n.oneOrMore() {
		name, window, hasWindow := strings.Cut(item.text(), "@")
		if !hasWindow {
			window = windows[0]
		}
		variant, figure, ok := strings.Cut(name, ".")
		if !ok {
			item.fail("%s must have the form VARIANT.FIGURE or VARIANT.FIGURE@WINDOW, not %q", item.key, item.text())
		}
		item.oneOf("variant", variant, variants)
		reference := spec.Reference{Variant: variant, Figure: readFigure(item, strings.TrimSpace(figure), known)}
		if i := item.oneOf("window", strings.TrimSpace(window), windows); i >= 0 {
			reference.Window = known.windows[i]
		}
		references = append(references, reference)
	}
	return references
}

func readFigure(at *value, name string, known scope) string {
	at.oneOf("figure", name, known.figures)
	return name
}

func readRows(n *value, known scope) []spec.Row {
	var rows []spec.Row
	for _, item := range n.list(0) {
		item.keys("figure", "per label")
		var row spec.Row
		for _, name := range item.get("figure").oneOrMore() {
			row.Figures = append(row.Figures, readFigure(name, name.text(), known))
		}
		for _, name := range item.get("per").oneOrMore() {
			row.Per = append(row.Per, readFigure(name, name.text(), known))
		}
		row.Label = cmp.Or(item.get("label").text(), row.Name())
		if slices.ContainsFunc(rows, func(other spec.Row) bool { return other.Name() == row.Name() }) {
			item.fail("%q is shown twice", row.Name())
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
