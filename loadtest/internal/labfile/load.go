package labfile

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/yamlfile"
)

func readStreams(n *yamlfile.Value, duration time.Duration) []spec.Stream {
	names := subjects()
	var streams []spec.Stream
	for _, item := range n.List(1) {
		streams = append(streams, readStream(item, duration, &names))
		checkSize(item, streams)
	}
	return streams
}

func checkSize(at *yamlfile.Value, streams []spec.Stream) {
	var rate float64
	for _, s := range streams {
		rate += s.TopRate()
	}
	if rate > maxRate {
		at.Fail("the streams add up to %g requests a second; the limit is %d", rate, maxRate)
	}
	if at.Err() != nil {
		return // a stream with a mistake in it may have no schedule to count VUs by
	}
	var vus int
	for _, s := range streams {
		vus += s.VUs()
	}
	if vus > maxVUs {
		at.Fail("the streams need %d VUs (vus, or rate × deadline); the limit is %d", vus, maxVUs)
	}
}

func readStream(n *yamlfile.Value, duration time.Duration, names *[]string) spec.Stream {
	n.Keys("name request deadline", "rate ramp_to arrivals seed vus think ramp from until connections via per_session")
	s := spec.Stream{
		Name:     n.Get("name").Name(names),
		Request:  n.Get("request").Text(),
		Deadline: n.Get("deadline").Duration(time.Millisecond, maxDuration),
		From:     n.Get("from").Duration(0, duration-time.Second),
		Rate:     n.Get("rate").Number(0.1, maxRate),
		Think:    n.Get("think").Duration(time.Millisecond, time.Minute),
	}
	n.Get("request").OneOf("request", s.Request, slices.Sorted(maps.Keys(spec.Kinds)))
	s.Until = cmp.Or(n.Get("until").Duration(s.From+time.Second, duration), duration)
	s.Ramp = n.Get("ramp").Duration(0, s.Until-s.From)

	s.Users = n.Get("vus").Whole(1, maxVUs)
	s.NewConnections = n.Get("connections").Choice("reuse", "new") == "new"
	if s.ViaNginx = n.Get("via").Choice("nginx") != ""; s.ViaNginx && spec.Kinds[s.Request].Service != "" {
		n.Get("via").Fail("nginx stands in front of order, and %s is not one of its requests", s.Request)
	}
	if s.PerSession = n.Get("per_session").Whole(1, 1e6); s.PerSession > 0 && !s.Open() {
		n.Get("per_session").Fail("per_session needs a rate")
	}
	if s.Open() && n.Get("ramp") != nil {
		n.Get("ramp").Fail("ramp is for a closed loop, and rate for an open one; to change the rate over time, give ramp_to")
	}
	closedKey := cmp.Or(n.Get("vus"), n.Get("think"))
	if s.Open() && closedKey != nil {
		closedKey.Fail("%s is for a closed loop, and rate for an open one; give one or the other", closedKey.Key)
	}
	if !s.Open() && (s.Users == 0 || s.Think == 0) {
		n.Fail("a stream needs a rate, or else vus and think")
	}
	readArrivals(n, &s)
	return s
}

// readWindows wants each at least a second long, so that it has a few scrapes.
func readWindows(n *yamlfile.Value, duration time.Duration) []spec.Window {
	var windows []spec.Window
	var names []string
	for _, item := range n.List(1) {
		item.Keys("name from to", "")
		w := spec.Window{Name: item.Get("name").Name(&names), From: item.Get("from").Duration(0, duration-time.Second)}
		w.To = item.Get("to").Duration(w.From+time.Second, duration)
		windows = append(windows, w)
	}
	return windows
}

func readSettings(n *yamlfile.Value) map[string]string {
	values := map[string]string{}
	if n.MustBe(yamlfile.Mapping) {
		for _, item := range n.Items() {
			if item.Shape() == yamlfile.Mapping {
				item.Fail("write each setting's full name, such as order.pool.size, without nesting")
			}
			values[item.Key] = item.Text()
			if _, err := catalog.Parse(item.Key, item.Text()); err != nil {
				item.Fail("%v", err)
			}
		}
	}
	return values
}
