package report

import (
	"cmp"
	"slices"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

// across is one named thing, such as a window or a gate, as each variant saw it. A variant that
// lacks it has nil.
type across[T any] struct {
	name string
	each []*T
}

// align matches the children of each variant by name, in order of first appearance. Matching by
// position would put a figure in the wrong row as soon as one variant lacked one.
func align[P, T any](parents []*P, children func(*P) ([]T, func(T) string)) []across[T] {
	var all []across[T]
	for column, parent := range parents {
		if parent == nil {
			continue
		}
		items, name := children(parent)
		for _, item := range items {
			i := slices.IndexFunc(all, func(a across[T]) bool { return a.name == name(item) })
			if i < 0 {
				i = len(all)
				all = append(all, across[T]{name(item), make([]*T, len(parents))})
			}
			all[i].each[column] = &item
		}
	}
	return all
}

func (a across[T]) first() *T {
	return a.each[slices.IndexFunc(a.each, func(item *T) bool { return item != nil })]
}

func (a across[T]) row(label string, format func(*T) render.Cell) row {
	r := row{Label: label}
	for _, item := range a.each {
		c := render.Cell{Number: render.Absent}
		if item != nil {
			c = format(item)
		}
		r.Cells = append(r.Cells, c)
	}
	return r
}

func (a across[T]) keyRow(label string, format func(*T) render.Cell) row {
	r := a.row(label, format)
	r.Key = true
	return r
}

func (a across[T]) values(value func(*T) *float64) []*float64 {
	all := make([]*float64, len(a.each))
	for i, item := range a.each {
		if item != nil {
			all[i] = value(item)
		}
	}
	return all
}

func pointers[T any](items []T) []*T {
	all := make([]*T, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all
}

func variantWindows(v *result.Variant) ([]result.Window, func(result.Window) string) {
	return inTimeOrder(v.Windows), func(w result.Window) string { return w.Name }
}

// inTimeOrder is for display. A result has its main window first, whenever that began.
func inTimeOrder(windows []result.Window) []result.Window {
	return slices.SortedStableFunc(slices.Values(windows), func(a, b result.Window) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
}

func windowStreams(w *result.Window) ([]result.Stream, func(result.Stream) string) {
	return w.Streams, func(s result.Stream) string { return s.Name }
}

func windowGates(w *result.Window) ([]result.Gate, func(result.Gate) string) {
	return w.Gates, func(g result.Gate) string { return g.Name }
}

func windowFigures(w *result.Window) ([]result.Figure, func(result.Figure) string) {
	return w.Figures, func(f result.Figure) string { return f.Name }
}
