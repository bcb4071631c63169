package dashboards

import "fmt"

// A scope follows each series in a query, and says which of them to keep.
type scope string

// loadedStack keeps the series of whichever stack has the load at each instant. Aggregating afterwards
// drops the label stack, so one line runs from background traffic through a lab and back.
const loadedStack scope = " and on (stack) headroom_stage"

// asScraped keeps them all.
const asScraped scope = ""

// Headroom's own dashboards follow the load.
var rate, peak, worst, current, quantile = loadedStack.rate, loadedStack.peak, loadedStack.worst, loadedStack.current, loadedStack.quantile

func (s scope) of(series string) string { return series + string(s) }

// rate sums a counter's rate. Grafana makes the window 4 s at the closest zoom, and widens it with the step.
func (s scope) rate(by, counter string) string {
	return fmt.Sprintf("sum by (%s) (%s)", by, s.of("rate("+counter+"[$__rate_interval])"))
}

// peak is a gauge's highest value in each step, so that zooming out does not lose a spike. At the
// closest zoom a step can fall between two scrapes, and then the latest sample stands in.
// Replicas are added up.
func (s scope) peak(by, gauge string) string {
	return fmt.Sprintf("sum by (%s) (%s)", by, s.inStep(gauge))
}

// worst is peak for a gauge whose sum means nothing.
func (s scope) worst(by, gauge string) string {
	return fmt.Sprintf("max by (%s) (%s)", by, s.inStep(gauge))
}

func (s scope) inStep(gauge string) string {
	return s.of(fmt.Sprintf("(max_over_time(%s[$__interval]) or %[1]s)", gauge))
}

// current is a gauge's latest value.
func (s scope) current(by, gauge string) string {
	return fmt.Sprintf("sum by (%s) (%s)", by, s.of(gauge))
}

// quantile is NaN when nothing was observed. The comparison drops that, and with it the legend's
// entries for what is idle.
func (s scope) quantile(q float64, by, buckets string) string {
	return fmt.Sprintf("histogram_quantile(%g, %s) >= 0", q, s.rate("le, "+by, buckets))
}

// ratio has no value where the denominator is zero.
func ratio(numerator, denominator string) string {
	return fmt.Sprintf("%s / (%s > 0)", numerator, denominator)
}

// Gates are told apart by these labels and never listed, so a new one needs no change here.
const (
	byGate   = "service, resource"
	gateName = "{{service}}.{{resource}}"
)
