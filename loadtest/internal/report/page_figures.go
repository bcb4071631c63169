package report

import (
	"maps"
	"slices"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

type table struct {
	Variants []result.Variant
	Sections []section
}

// tables spreads the variants evenly over tables that fit a projector, a phone and a sheet of paper.
func tables(variants []result.Variant) []table {
	const maxColumns = 4
	if len(variants) == 0 {
		return nil
	}
	count := (len(variants) + maxColumns - 1) / maxColumns
	var all []table
	for part := range slices.Chunk(variants, (len(variants)+count-1)/count) {
		all = append(all, table{part, sections(part)})
	}
	return all
}

// A headline is the figures of one variant to read first. They are cells of the full table, so the two agree.
type headline struct {
	Name, Role, Title string
	Warnings          []string
	Windows           []headlineWindow
}

type headlineWindow struct {
	Title   string
	Figures []headlineFigure
}

type headlineFigure struct {
	Group, Label string
	Value        render.Cell
}

func headlines(variants []result.Variant) []headline {
	windows := sections(variants)
	var all []headline
	for i, v := range variants {
		h := headline{Name: v.Name, Role: v.Role, Title: v.Title}
		if v.Crash != "" {
			h.Warnings = append(h.Warnings, "A service crashed.")
		}
		if len(v.Violations) > 0 {
			h.Warnings = append(h.Warnings, "Orders and charges do not agree.")
		}
		for _, w := range windows {
			if figures := keyFigures(w, i); len(figures) > 0 {
				h.Windows = append(h.Windows, headlineWindow{w.Title, figures})
			}
		}
		all = append(all, h)
	}
	return all
}

// keyFigures picks the key rows, and the figures that the lab itself chose to show.
func keyFigures(window section, variant int) (figures []headlineFigure) {
	for _, g := range window.Groups {
		for _, row := range g.Rows {
			if row.Key || g.Name == "" {
				figures = append(figures, headlineFigure{g.Name, row.Label, row.Cells[variant]})
			}
		}
	}
	return figures
}

// variantSettings is one variant's values of the settings in which the variants differ.
type variantSettings struct {
	Name, Role, Title string
	Settings          []namedValue
}

type namedValue struct {
	Name string
	settingValue
}

func settingsByVariant(variants []result.Variant) []variantSettings {
	differing := settings(variants)
	if len(differing) == 0 {
		return nil
	}
	var all []variantSettings
	for i, v := range variants {
		c := variantSettings{Name: v.Name, Role: v.Role, Title: v.Title}
		for _, s := range differing {
			c.Settings = append(c.Settings, namedValue{s.Name, s.Values[i]})
		}
		all = append(all, c)
	}
	return all
}

// A setting has one value for each variant.
type setting struct {
	Name   string
	Values []settingValue
}

type settingValue struct {
	Text string
	// Changed is true when the value differs from that of the first broken variant.
	Changed bool
}

func settings(variants []result.Variant) []setting {
	names := map[string]string{}
	for _, v := range variants {
		maps.Copy(names, v.Settings)
	}
	base := max(0, slices.IndexFunc(variants, func(v result.Variant) bool { return v.Role == "broken" }))
	var all []setting
	for _, name := range slices.Sorted(maps.Keys(names)) {
		s := setting{Name: name}
		for _, v := range variants {
			value, set := v.Settings[name]
			changed := value != variants[base].Settings[name]
			if !set {
				value = render.Absent
			}
			s.Values = append(s.Values, settingValue{value, changed})
		}
		all = append(all, s)
	}
	return all
}
