package render

import (
	"cmp"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
)

const (
	defaultWidth = 80
	minWidth     = 40
	// MaxProseWidth is where the eye loses the line between a claim and its figure.
	MaxProseWidth = 110
)

// Nothing is dimmed, because a projector washes dim text out.
var (
	Bold   = text.Colors{text.Bold}
	Green  = text.Colors{text.Bold, text.FgGreen}
	Red    = text.Colors{text.Bold, text.FgRed}
	Yellow = text.Colors{text.Bold, text.FgYellow}
)

// A Screen collects lines for a terminal.
type Screen struct {
	out   strings.Builder
	Width int
	color bool
}

// NewScreen takes a width that is not positive as 80, and any other as at least 40.
func NewScreen(width int, color bool) *Screen {
	return &Screen{Width: max(cmp.Or(max(width, 0), defaultWidth), minWidth), color: color}
}

// Print writes all the lines at once.
func (s *Screen) Print(w io.Writer) error {
	_, err := io.WriteString(w, s.out.String())
	return err
}

// A Notice is a list with a title.
type Notice struct {
	Title string
	Items []string
	Alarm bool
}

// Notice adds a notice, unless it is empty.
func (s *Screen) Notice(n Notice) {
	if len(n.Items) == 0 {
		return
	}
	colors := Bold
	if n.Alarm {
		colors = Red
	}
	s.Line("")
	s.Prose("", n.Title, colors)
	for _, item := range n.Items {
		s.Prose("- ", item, nil)
	}
}

// Prose wraps body, and hangs its later lines under the first.
func (s *Screen) Prose(prefix, body string, colors text.Colors) {
	indent := text.StringWidth(prefix)
	for _, line := range Wrap(body, min(s.Width, MaxProseWidth)-indent) {
		s.Line(PadRight(prefix, indent) + s.Paint(line, colors))
		prefix = ""
	}
}

// Line adds a line as it is.
func (s *Screen) Line(line string) {
	s.out.WriteString(strings.TrimRight(line, " ") + "\n")
}

// Paint avoids Colors.Sprint, which consults the environment: the caller has already decided.
func (s *Screen) Paint(body string, colors text.Colors) string {
	if !s.color || len(colors) == 0 || body == "" {
		return body
	}
	return colors.EscapeSeq() + body + text.EscapeReset
}

// Wrap neutralises body and breaks it into at least one line.
func Wrap(body string, width int) []string {
	lines := strings.Split(text.WrapSoft(Plain(body), max(width, 1)), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return lines
}

// PadRight fills s up to a width.
func PadRight(s string, width int) string { return text.Pad(s, width, ' ') }

// PadLeft aligns s to the right of a width.
func PadLeft(s string, width int) string {
	return strings.Repeat(" ", max(0, width-text.StringWidth(s))) + s
}
