package report

import (
	"fmt"
	"slices"
	"strings"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

// repeatsNotice says which of several runs the report details, and how much the runs differed.
func repeatsNotice(r *result.Result) render.Notice {
	if len(r.Repeats) == 0 {
		return render.Notice{}
	}
	var verdicts []string
	goodput := map[string][]float64{}
	for _, repeat := range r.Repeats {
		verdicts = append(verdicts, string(repeat.Verdict))
		for name, value := range repeat.Goodput {
			goodput[name] = append(goodput[name], value)
		}
	}
	n := render.Notice{Title: fmt.Sprintf("All %d runs were %s. The figures are from run 1", len(verdicts), r.Verdict)}
	if slices.ContainsFunc(verdicts, func(v string) bool { return v != string(r.Verdict) }) {
		n.Title = fmt.Sprintf("The figures are from run %d of %d, the first that was %s",
			slices.Index(verdicts, string(r.Verdict))+1, len(verdicts), r.Verdict)
		n.Items = []string{"verdicts: " + strings.Join(verdicts, ", ")}
	}
	for _, v := range r.Variants {
		if values := goodput[v.Name]; len(values) > 0 {
			n.Items = append(n.Items, v.Name+": goodput "+span(values, "/s")+headlineScope(v))
		}
	}
	return n
}

// headlineScope names the stream and the window of a variant's headline goodput, if there are others.
func headlineScope(v result.Variant) string {
	if len(v.Windows) == 0 || len(v.Windows[0].Streams) == 0 || len(v.Windows)+len(v.Windows[0].Streams) == 2 {
		return ""
	}
	return fmt.Sprintf(" (%s, window %s)", v.Windows[0].Streams[0].Name, v.Windows[0].Name)
}

func claimSpread(c result.Claim, repeats []result.Repeat) string {
	if len(repeats) == 0 {
		return ""
	}
	var figures []float64
	held := 0
	for _, repeat := range repeats {
		i := slices.IndexFunc(repeat.Claims, func(other result.Claim) bool { return other.Text == c.Text })
		if i < 0 {
			continue
		}
		if repeat.Claims[i].Holds {
			held++
		}
		if f := repeat.Claims[i].Figure; f != nil {
			figures = append(figures, *f)
		}
	}
	text := fmt.Sprintf("held in %d of %d runs", held, len(repeats))
	if len(figures) > 0 {
		text += ", " + span(figures, claimUnit(c))
	}
	return text
}

func span(values []float64, unit string) string {
	low, high := withDigits(slices.Min(values), unit, 3), withDigits(slices.Max(values), unit, 3)
	if low == high {
		return low.String()
	}
	return low.Number + " to " + high.String()
}
