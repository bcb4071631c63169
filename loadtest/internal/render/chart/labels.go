package chart

import (
	"slices"
	"unicode/utf8"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

// letterWidth is the share of the narrowest plot that one letter of a label takes. The page has no
// script to measure text, so labels are spaced for that plot; see .panels in charts.css.
const letterWidth = 0.04

type label struct{ At, Text string }

// A Scale is a vertical axis as it is drawn.
type Scale struct {
	Unit  string
	Ticks []label
}

// NewScale labels an axis whose values are in unit. words is that unit as a reader would say it.
func NewScale(y Axis, unit, words string) Scale {
	s := Scale{Unit: words}
	if y.Log {
		s.Unit += ", log scale"
	}
	for _, t := range y.ticks {
		text := render.Number(t)
		if unit == "ms" {
			text = render.Duration(&t).String()
		}
		s.Ticks = append(s.Ticks, label{Percent(1 - y.Place(t)), text})
	}
	return s
}

// Lanes are rows of labels along a horizontal axis. Each has the stretches that are taken.
type Lanes [][]stretch

type stretch struct{ from, to float64 }

// take returns the first lane, counted from 1, in which the stretch is free.
func (l *Lanes) take(s stretch) int {
	touches := func(other stretch) bool { return s.from < other.to && other.from < s.to }
	i := slices.IndexFunc(*l, func(taken []stretch) bool { return !slices.ContainsFunc(taken, touches) })
	if i < 0 {
		i, *l = len(*l), append(*l, nil)
	}
	(*l)[i] = append((*l)[i], s)
	return i + 1
}

// TextWidth is the share of a plot that a label takes.
func TextWidth(text string) float64 { return letterWidth * float64(utf8.RuneCountInString(text)) }

// A Flag is a short label, centred on one position.
type Flag struct {
	label
	Lane int
}

// Flag puts a label in the first lane that has room for it.
func (l *Lanes) Flag(at float64, text string, width float64) Flag {
	half := width / 2
	return Flag{label{Percent(at), text}, l.take(stretch{at - half, at + half})}
}

// A band is a window: a shaded stretch of the plot, and under the axis a bar with its name. The name
// has the room between Left and Right, which are measured from the plot's two edges.
type band struct {
	Name, From, Width  string
	Left, Right, Align string
	Lane               int
}

func bands(windows []result.Window, x Axis) []band {
	var all []band
	var rows Lanes
	for _, w := range windows {
		from, to := x.Place(w.From), x.Place(w.To)
		width := max(to-from, TextWidth(w.Name)+letterWidth)
		room, align := stretch{0, 1}, "center"
		switch middle := (from + to) / 2; {
		case middle-width/2 >= 0 && middle+width/2 <= 1:
			room = stretch{middle - width/2, middle + width/2}
		case from+width <= 1:
			room, align = stretch{from, from + width}, "left"
		case to-width >= 0:
			room, align = stretch{to - width, to}, "right"
		}
		all = append(all, band{w.Name, Percent(from), Percent(to - from), Percent(room.from), Percent(1 - room.to), align, rows.take(room)})
	}
	return all
}
