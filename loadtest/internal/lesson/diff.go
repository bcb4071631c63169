package lesson

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff is a broken source file and the one that fixes it.
type Diff struct {
	BrokenPath, Broken string
	FixedPath, Fixed   string
}

// CodeDiff is a Diff as lines to show.
type CodeDiff struct {
	BrokenPath, FixedPath string
	Hunks                 [][]diffLine
}

type diffLine struct{ Class, Sign, Text string }

// Compare finds the lines that differ.
func (d Diff) Compare() (CodeDiff, error) {
	// More than the usual three lines, because the reader has not seen this code before.
	const context = 6
	unified, err := udiff.ToUnifiedDiff(d.BrokenPath, d.FixedPath, d.Broken, udiff.Lines(d.Broken, d.Fixed), context)
	if err != nil {
		return CodeDiff{}, fmt.Errorf("compare %s with %s: %w", d.BrokenPath, d.FixedPath, err)
	}
	kinds := map[udiff.OpKind]diffLine{
		udiff.Delete: {Class: "removed", Sign: "−"},
		udiff.Insert: {Class: "added", Sign: "+"},
	}
	out := CodeDiff{BrokenPath: d.BrokenPath, FixedPath: d.FixedPath}
	for _, hunk := range unified.Hunks {
		var lines []diffLine
		for _, l := range hunk.Lines {
			line := kinds[l.Kind]
			line.Text = strings.TrimRight(l.Content, "\r\n")
			lines = append(lines, line)
		}
		out.Hunks = append(out.Hunks, lines)
	}
	return out, nil
}
