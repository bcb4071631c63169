package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/render/chart"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// A subject says in plain words what a chart shows.
type subject struct {
	title, caption, unit string
	stream               string // empty for a gate
	// measure names the figure that read takes from a window. read returns "" if the window has none.
	measure string
	read    func(w result.Window, crashed bool) string
}

// readings leaves out a window in which the stream ran in no variant: its zero is no result.
func (s subject) readings(v result.Variant, variants []result.Variant) []chart.Reading {
	var all []chart.Reading
	for _, w := range inTimeOrder(v.Windows) {
		if figure := s.read(w, crashedBy(v, w)); figure != "" && (s.stream == "" || ranIn(s.stream, w.Name, variants)) {
			all = append(all, chart.Reading{Window: w.Name, Figure: figure})
		}
	}
	return all
}

func ranIn(stream, window string, variants []result.Variant) bool {
	ran := func(s result.Stream) bool {
		return s.Name == stream && s.Offered+s.Goodput+s.Shed+s.Pending+s.Failed > 0
	}
	return slices.ContainsFunc(variants, func(v result.Variant) bool {
		return slices.ContainsFunc(v.Windows, func(w result.Window) bool { return w.Name == window && slices.ContainsFunc(w.Streams, ran) })
	})
}

// subjectOf reads a Series.Chart: "checkout: requests", "checkout: latency", or a gate such as "order.db".
func subjectOf(name, unit string) subject {
	if stream, ok := strings.CutSuffix(name, ": requests"); ok {
		return subject{
			title:   fmt.Sprintf("What happened to the “%s” requests", stream),
			caption: "The filled area is goodput, the requests that got a right answer in time; higher is better.",
			unit:    "requests per second", measure: "Goodput", stream: stream,
			read: readStream(stream, func(s *measuredStream) string {
				if s.crashed {
					return goodputCell(s).String()
				}
				return goodputReading(s.Traffic)
			}),
		}
	}
	if stream, ok := strings.CutSuffix(name, ": latency"); ok {
		return subject{
			title:   fmt.Sprintf("How long the “%s” requests took", stream),
			caption: "The lines show the response time of the requests that ended at each moment, without those that were shed; a gap means that none ended.",
			unit:    "response time", measure: "p99", stream: stream,
			read: readStream(stream, func(s *measuredStream) string {
				if !s.crashed && !render.Finite(s.P99MS) {
					return ""
				}
				return tailCell(s).String()
			}),
		}
	}
	if service, resource, ok := strings.Cut(name, "."); ok {
		return gateSubject(service, resource, unit)
	}
	return subject{
		title: name, caption: "Each panel shows how this changed during the run of one variant.", unit: cmp.Or(unit, "count"),
		read: func(result.Window, bool) string { return "" },
	}
}

// goodputReading keeps a backlog that ends all at once from looking like the best result.
func goodputReading(t result.Traffic) string {
	if catchesUp(t) {
		return fmt.Sprintf("%s/s (sent %s)", render.Rounded(t.Goodput), render.Rounded(t.Offered))
	}
	return render.Rounded(t.Goodput) + "/s"
}

func readStream(name string, format func(*measuredStream) string) func(result.Window, bool) string {
	return func(w result.Window, crashed bool) string {
		for _, s := range w.Streams {
			if s.Name == name {
				return format(&measuredStream{s, crashed})
			}
		}
		return ""
	}
}

// gateWords says what a resource's slots are. Any other gate limits the calls to the thing that it is named after.
var gateWords = map[string]string{
	"db":          "Database connections",
	"connections": "Client connections",
	"workers":     "Request workers",
	"executor":    "Background workers",
	"sessions":    "The lock on the session cache",
	"cpu":         "CPU-heavy work",
	"summary":     "Order summaries in progress",
	"capacity":    "Calls being served",
	"outbound":    "Calls to all other services",
	"shared":      "Calls to all tools",
	"carriers":    "Carrier threads",
	"streams":     "Streamed answers",
	"native":      "Calls that block a thread",
}

func gateSubject(service, resource, unit string) subject {
	name := service + "." + resource
	caption := fmt.Sprintf("The lines show how many slots of the gate %s were in use, and how many callers waited for one, on average. The wide line, if any, is the limit at that moment.", name)
	measure, peak := "Most waiting at once", func(g result.Gate) int { return g.PeakWaiting }
	if resource == "connections" {
		caption += " The service sees only the next connection that waits. The others are in the operating system's backlog, and are not shown."
		measure, peak = "Most in use at once", func(g result.Gate) int { return g.PeakInUse }
	}
	return subject{
		title:   fmt.Sprintf("%s in the %s service", cmp.Or(gateWords[resource], "Calls to "+resource), service),
		caption: caption, unit: cmp.Or(unit, spec.GateUnit(name)), measure: measure,
		read: func(w result.Window, crashed bool) string {
			for _, g := range w.Gates {
				if g.Name == name && !unmeasured(g, crashed) {
					return render.Number(float64(peak(g)))
				}
			}
			return ""
		},
	}
}
