package drill

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/load"
)

const (
	warmUpStep = 2 * time.Second
	// warmUpWithin bounds the wait for latency to settle, and for a server error to pass: a service may
	// be unhealthy until it finds our listener.
	warmUpWithin = 16 * time.Second
	// coldWithin is the longer wait for a service that answers some requests well and sheds the rest.
	coldWithin = 36 * time.Second
	// refusalWithin is the shorter wait after an answer that time seldom mends, such as a 404.
	refusalWithin = 4 * time.Second
)

// warmUp sends the load until it is answered well and no longer gets faster.
func (r *runner) warmUp(ctx context.Context) error {
	r.say("Warming up the service")
	t, err := r.send(ctx, r.streams)
	if err != nil {
		return err
	}
	defer func() { _ = t.stop() }() // pause reports a load that failed
	for before := time.Duration(0); ; {
		if err := pause(t, warmUpStep); err != nil {
			return err
		}
		step, elapsed := lastOf(warmUpStep), time.Since(t.started)
		log := t.exchanges()
		example, err := r.failingStream(log, step)
		if err != nil {
			if elapsed >= patienceFor(example, log) {
				if (&record{stalls: t.stalls()}).stalledIn(step) > warmUpStep/4 {
					err = fmt.Errorf("%w. The load generator stalled too, so this machine may be too busy", err)
				}
				return r.blameStandIn(step, err)
			}
			continue
		}
		typical := quantile(latencies(sentIn(log, step)), 0.5)
		settled := before > 0 && typical >= before*2/3-time.Millisecond
		uncalled := slices.IndexFunc(r.standIns, func(s *standIn) bool { return len(s.calls()) == 0 })
		switch {
		case uncalled >= 0 && elapsed >= max(3*warmUpStep, r.longestInterval()+warmUpStep):
			d := r.Dependencies[uncalled]
			return fmt.Errorf("dependency %s was never called, though the service answered every request. Point the service's URL for it at http://%s "+
				"and restart the service, or add a request that calls it. If the service caches the answer, put %s in the request", d.Name, d.Listen, file.Fresh)
		case uncalled < 0 && (settled || elapsed >= warmUpWithin):
			return r.blameStandIn(step, nil)
		}
		before = max(typical, 1)
	}
}

// patienceFor is how long the warm-up waits for a failure to pass.
func patienceFor(failed exchange, log []exchange) time.Duration {
	overloaded := failed.status >= http.StatusInternalServerError || failed.status == http.StatusTooManyRequests ||
		failed.status == 0 && failed.failure != load.Refused
	switch {
	case !overloaded:
		return refusalWithin
	case slices.ContainsFunc(log, func(e exchange) bool { return e.request == failed.request && e.succeeded() }):
		return coldWithin
	}
	return warmUpWithin
}

func (r *runner) longestInterval() (longest time.Duration) {
	for _, stream := range r.streams {
		longest = max(longest, seconds(1/stream.Rate))
	}
	return longest
}

// failingStream describes the first stream of which over a tenth failed in the span, with one such request.
func (r *runner) failingStream(log []exchange, during span) (exchange, error) {
	for i, stream := range r.streams {
		// A request that is still young may yet be answered.
		sent := filter(log, func(e exchange) bool {
			return e.request == i && (during.has(e.ended) || e.ended.IsZero() && during.to.Sub(e.sent) > 3*time.Second)
		})
		failed := filter(sent, func(e exchange) bool { return !e.succeeded() })
		if 10*len(failed) > len(sent) {
			example := failed[len(failed)/2]
			return example, fmt.Errorf("the baseline fails: with no dependency disturbed, %d of %d %q requests (%s %s) %s",
				len(failed), len(sent), stream.Name, stream.Method, stream.URL, advice(example))
		}
	}
	return exchange{}, nil
}

func advice(e exchange) string {
	got := fmt.Sprintf("got status %d. ", e.status)
	switch {
	case e.failure == load.Refused:
		return "were refused a connection, so the service is down. Start it, or correct the URL's port"
	case e.failure == load.UnknownHost:
		return "found no such host. Correct the URL"
	case e.failure == load.BadCertificate:
		return "met a certificate that this machine does not trust. Use http, or trust the certificate"
	case e.failure == load.OutOfSockets:
		return "found this machine out of sockets. Raise ulimit -n, or lower the rate"
	case e.failure == load.Broken:
		return "lost their connection. Check that the URL's scheme and port are the service's, and read its log"
	case e.status == 0:
		return "got no answer in time. Lower the rate, or read the service's log"
	case e.status < http.StatusBadRequest:
		return got + "The drill follows no redirect: give the final URL, or the header that logs the request in"
	case e.status == http.StatusUnauthorized || e.status == http.StatusForbidden:
		return got + "Give the request valid credentials under headers"
	case e.status == http.StatusConflict:
		return got + "If each request needs a key of its own, write " + file.Fresh + " in its place"
	case e.status == http.StatusTooManyRequests:
		return got + "Lower the rate"
	case e.status < http.StatusInternalServerError:
		return got + "Correct the request's URL, method, headers or body"
	}
	return got + "Check that the service calls the listen address and accepts the reply, that no breaker is still open, " +
		"and that the rate is not too high. Its log should say which"
}

// blameStandIn returns a failure on our side of a dependency, which would explain the service's, or else err.
func (r *runner) blameStandIn(during span, err error) error {
	for i, s := range r.standIns {
		calls, name := arrivedIn(s.calls(), during), r.Dependencies[i].Name
		switch {
		case share(calls, func(c call) bool { return c.how == callUpstreamDown }) > 0.1:
			return fmt.Errorf("dependency %s: its upstream does not answer. Start it, correct upstream, or give a reply instead", name)
		case share(calls, func(c call) bool { return c.how == callTooLarge }) > 0.1:
			return fmt.Errorf("dependency %s: the service's calls have bodies over the ceiling of %d bytes. Send a smaller request", name, maxCallBody)
		}
	}
	return err
}
