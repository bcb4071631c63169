package labfile

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/spec"
)

func readStreams(n *value, duration time.Duration) []spec.Stream {
	names := subjects()
	var streams []spec.Stream
	for _, item := range n.list(1) {
		streams = append(streams, readStream(item, duration, &names))
		checkSize(item, streams)
	}
	return streams
}

func checkSize(at *value, streams []spec.Stream) {
	var rate float64
	for _, s := range streams {
		rate += s.TopRate()
	}
	if rate > maxRate {
		at.fail("the streams add up to %g requests a second; the limit is %d", rate, maxRate)
	}
	if at.err != nil {
		return // a stream with a mistake in it may have no schedule to count VUs by
	}
	var vus int
	for _, s := range streams {
		vus += s.VUs()
	}
	if vus > maxVUs {
		at.fail("the streams need %d VUs (vus, or rate × deadline); the limit is %d", vus, maxVUs)
	}
}

func readStream(n *value, duration time.Duration, names *[]string) spec.Stream {
	n.keys("name request deadline", "rate ramp_to arrivals seed vus think ramp from until connections via per_session")
	s := spec.Stream{
		Name:     readName(n.get("name"), names),
		Request:  n.get("request").text(),
		Deadline: n.get("deadline").duration(time.Millisecond, maxDuration),
		From:     n.get("from").duration(0, duration-time.Second),
		Rate:     n.get("rate").number(0.1, maxRate),
		Think:    n.get("think").duration(time.Millisecond, time.Minute),
	}
	n.get("request").oneOf("request", s.Request, slices.Sorted(maps.Keys(spec.Kinds)))
	s.Until = cmp.Or(n.get("until").duration(s.From+time.Second, duration), duration)
	s.Ramp = n.get("ramp").duration(0, s.Until-s.From)

	s.Users = n.get("vus").whole(1, maxVUs)
	s.NewConnections = n.get("connections").choice("reuse", "new") == "new"
	if s.ViaNginx = n.get("via").choice("nginx") != ""; s.ViaNginx && spec.Kinds[s.Request].Service != "" {
		n.get("via").fail("nginx stands in front of order, and %s is not one of its requests", s.Request)
	}
	if s.PerSession = n.get("per_session").whole(1, 1e6); s.PerSession > 0 && !s.Open() {
		n.get("per_session").fail("per_session needs a rate")
	}
	if s.Open() && n.get("ramp") != nil {
		n.get("ramp").fail("ramp is for a closed loop, and rate for an open one; to change the rate over time, give ramp_to")
	}
	closedKey := cmp.Or(n.get("vus"), n.get("think"))
	if s.Open() && closedKey != nil {
		closedKey.fail("%s is for a closed loop, and rate for an open one; give one or the other", closedKey.key)
	}
	if !s.Open() && (s.Users == 0 || s.Think == 0) {
		n.fail("a stream needs a rate, or else vus and think")
	}
	readArrivals(n, &s)
	return s
}

// readWindows wants each at least a second long, so that it has a few scrapes.
func readWindows(n *value, duration time.Duration) []spec.Window {
	var windows []spec.Window
	var names []string
	for _, item := range n.list(1) {
		item.keys("name from to", "")
		w := spec.Window{Name: readName(item.get("name"), &names), From: item.get("from").duration(0, duration-time.Second)}
		w.To = item.get("to").duration(w.From+time.Second, duration)
		windows = append(windows, w)
	}
	return windows
}

func readSettings(n *value) map[string]string {
	values := map[string]string{}
	if n.mustBe(mapping) {
		for _, item := range n.items() {
			if item.shape() == mapping {
				item.fail("write each setting's full name, such as order.pool.size, without nesting")
			}
			values[item.key] = item.text()
			if _, err := catalog.Parse(item.key, item.text()); err != nil {
				item.fail("%v", err)
			}
		}
	}
	return values
}
