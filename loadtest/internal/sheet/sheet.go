// Package sheet prints a line for each target of lab bench and lab chaos, with its measured figure.
package sheet

import (
	"fmt"
	"io"
)

// Sheet prints each line as it is measured, and remembers whether all were met.
type Sheet struct {
	Out    io.Writer
	Missed int
}

// Check prints a target that was met or missed.
func (s *Sheet) Check(met bool, format string, args ...any) {
	verdict := "met"
	if !met {
		verdict = "MISSED"
		s.Missed++
	}
	fmt.Fprintf(s.Out, "%-7s %s\n", verdict, fmt.Sprintf(format, args...))
}

// Note prints a figure that has no target.
func (s *Sheet) Note(format string, args ...any) {
	fmt.Fprintf(s.Out, "%-7s %s\n", "", fmt.Sprintf(format, args...))
}
