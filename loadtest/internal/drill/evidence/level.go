package evidence

import (
	"slices"
	"sort"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// tick is how often a level is read.
const tick = 25 * time.Millisecond

// moments are times in order.
type moments []record.Time

func (m moments) upTo(t record.Time) int {
	return sort.Search(len(m), func(i int) bool { return m[i] > t })
}

// cover reports whether a time falls in one of the ticks.
func (m moments) cover(t record.Time) bool {
	i := m.upTo(t)
	return i > 0 && t-m[i-1] < tick
}

func (m moments) length() time.Duration { return time.Duration(len(m)) * tick }

func ticks(s record.Span) (all moments) {
	for t := s.From; t < s.To; t += tick {
		all = append(all, t)
	}
	return all
}

// A Level is how many of some things are open at each time.
type Level struct{ began, ended moments }

// LevelOf counts calls or exchanges.
func LevelOf[T interface{ Open() record.Span }](all []T) (l Level) {
	for _, one := range all {
		l.began, l.ended = append(l.began, one.Open().From), append(l.ended, one.Open().To)
	}
	slices.Sort(l.began)
	slices.Sort(l.ended)
	return l
}

// At is the level at one time.
func (l Level) At(t record.Time) int { return l.began.upTo(t) - l.ended.upTo(t) }

// Peak is the highest level of a span. A hang-up is noticed a moment after the next call arrives, so it must last three ticks.
func (l Level) Peak(during record.Span) (peak int) {
	for _, t := range ticks(during) {
		peak = max(peak, min(l.At(t), l.At(t-tick), l.At(t-2*tick)))
	}
	return peak
}

// Usual is the level that three quarters of a span do not pass.
func (l Level) Usual(during record.Span) int {
	return stats.Quantile(stats.Each(ticks(during), l.At), 0.75)
}
