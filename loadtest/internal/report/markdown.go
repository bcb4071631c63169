package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

var markdownEscaper = strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "[", `\[`, "*", `\*`, "`", "\\`")

// Markdown writes the claims of several results as one table.
func Markdown(w io.Writer, results []*result.Result) error {
	var table strings.Builder
	row := func(cells ...string) {
		for _, cell := range cells {
			table.WriteString("| " + markdownEscaper.Replace(render.Plain(cell)) + " ")
		}
		table.WriteString("|\n")
	}
	row("Lab", "Claim", "Measured", "Bound")
	table.WriteString("|---|---|---|---|\n")
	for _, r := range results {
		runs, scope := max(1, len(r.Repeats)), ""
		if len(r.Variants) > 0 {
			scope = headlineScope(r.Variants[0])
		}
		row(r.Lab, fmt.Sprintf("%s; %.0f s a run; goodput%s: %s", verdicts(r), r.Seconds/float64(runs), scope, goodputs(r)), "", "")
		for _, miss := range r.PredictionMisses {
			row("", "The prediction missed by over 15%: "+missed(miss), "", "")
		}
		for i, c := range claims(r) {
			if r.Claims[i].AtLeast != nil || r.Claims[i].AtMost != nil || !c.Holds {
				row("", c.Mark+" "+c.Text, cmp.Or(c.Spread, c.Figure), c.Bound)
			}
		}
	}
	_, err := io.WriteString(w, table.String())
	return err
}

func verdicts(r *result.Result) string {
	if len(r.Repeats) == 0 {
		return string(r.Verdict)
	}
	same := 0
	for _, repeat := range r.Repeats {
		if repeat.Verdict == r.Verdict {
			same++
		}
	}
	return fmt.Sprintf("%s in %d of %d runs", r.Verdict, same, len(r.Repeats))
}

func goodputs(r *result.Result) string {
	var parts []string
	for _, v := range r.Variants {
		part := fmt.Sprintf("%s %s/s", v.Name, render.Rounded(v.Goodput))
		if v.PredictedGoodput != nil {
			part += fmt.Sprintf(" (predicted %s)", render.Rounded(*v.PredictedGoodput))
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}
