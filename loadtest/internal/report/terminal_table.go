package report

import (
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

const (
	gap    = "  "
	indent = "  "
	// Labels give way down to minLabelWidth before a variant moves to a further table.
	minLabelWidth = 20
	maxLabelWidth = 36
	maxNameWidth  = 18
)

// A column is the layout of one variant.
type column struct {
	index         int
	name          []string
	role          string
	number, width int
}

func (s *screen) tables(variants []result.Variant) {
	if len(variants) == 0 {
		return
	}
	all := sections(variants)
	for _, columns := range split(measure(variants, all), s.Width-minLabelWidth) {
		used := totalWidth(columns)
		labels := max(minLabelWidth, min(labelWidth(all), s.Width-used))
		s.Line("")
		s.columnHeads(columns, labels)
		for _, section := range all {
			title := text.Snip(render.Plain(section.Title), s.Width, "…")
			rule := strings.Repeat("─", max(0, labels+used-text.StringWidth(title)-1))
			s.Line(s.Paint(title, render.Bold) + " " + rule)
			for _, g := range section.Groups {
				s.group(g, columns, labels, nameWidth(section, g))
			}
		}
	}
}

func measure(variants []result.Variant, all []section) []column {
	var columns []column
	for i, v := range variants {
		c := column{index: i, name: render.Wrap(v.Name, maxNameWidth), role: text.Snip(render.Plain(v.Role), maxNameWidth, "…")}
		rest := 0
		for _, section := range all {
			for _, g := range section.Groups {
				for _, r := range g.Rows {
					c.number = max(c.number, text.StringWidth(r.Cells[i].Number))
					rest = max(rest, text.StringWidth(r.Cells[i].Rest))
				}
			}
		}
		c.width = max(c.number+rest, text.StringWidth(c.role), text.LongestLineLen(strings.Join(c.name, "\n")))
		columns = append(columns, c)
	}
	return columns
}

// split makes as few tables as fit, and as even as it can, so that no variant is left alone with
// nothing to be compared with.
func split(columns []column, room int) [][]column {
	for tables := 1; ; tables++ {
		size := (len(columns) + tables - 1) / tables
		parts := slices.Collect(slices.Chunk(columns, size))
		if size == 1 || !slices.ContainsFunc(parts, func(part []column) bool { return totalWidth(part) > room }) {
			return parts
		}
	}
}

func totalWidth(columns []column) int {
	total := 0
	for _, c := range columns {
		total += len(gap) + c.width
	}
	return total
}

// nameWidth is shared by the streams, which start with a key row, and by the gates, so that their labels line up.
func nameWidth(s section, g group) int {
	width := 0
	for _, other := range s.Groups {
		if other.Name != "" && g.Name != "" && other.Rows[0].Key == g.Rows[0].Key {
			width = max(width, text.StringWidth(render.Plain(other.Name))+len(gap))
		}
	}
	return width
}

func labelWidth(all []section) int {
	width := 0
	for _, s := range all {
		for _, g := range s.Groups {
			width = max(width, nameWidth(s, g)+longestLabel(g))
		}
	}
	return min(width, maxLabelWidth)
}

func longestLabel(g group) int {
	width := 0
	for _, r := range g.Rows {
		width = max(width, text.StringWidth(render.Plain(r.Label)))
	}
	return width
}

func (s *screen) columnHeads(columns []column, labels int) {
	height := 0
	for _, c := range columns {
		height = max(height, len(c.name))
	}
	for i := range height + 1 {
		line := render.PadRight("", labels)
		for _, c := range columns {
			head := ""
			if i == height {
				head = s.Paint(c.role, roleColors[c.role])
			} else if i < len(c.name) {
				head = s.Paint(c.name[i], render.Bold)
			}
			line += gap + render.PadRight(head, c.width)
		}
		s.Line(line)
	}
}

// group puts its name beside its first row if there is room, and above it if not.
func (s *screen) group(g group, columns []column, labels, nameWidth int) {
	name := render.Plain(g.Name)
	if name != "" && nameWidth+longestLabel(g) > labels {
		s.Prose("", name, render.Bold)
		name, nameWidth = "", len(indent)
	}
	for _, r := range g.Rows {
		label := render.Wrap(r.Label, labels-nameWidth)
		line := render.PadRight(s.Paint(name, render.Bold), nameWidth) + render.PadRight(label[0], labels-nameWidth)
		name = ""
		for _, c := range columns {
			figure := render.PadLeft(r.Cells[c.index].Number, c.number) + r.Cells[c.index].Rest
			if r.Key {
				figure = s.Paint(figure, render.Bold)
			}
			line += gap + render.PadRight(figure, c.width)
		}
		s.Line(line)
		for _, more := range label[1:] {
			s.Line(indent + more)
		}
	}
}
