// Package drill finds the labs' faults in somebody's own service, from outside. It stands in for each
// dependency, disturbs it, and records the answers, the calls and the database's sessions. It judges
// nothing: package causes does that, from the record alone.
package drill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/reach"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/send"
	"headroom/loadtest/internal/stats"
)

// healthRate is how many times a second the health route is asked.
const healthRate = 5

// runner owns the instruments of one drill. When its context ends, every wait returns at once.
type runner struct {
	*file.Drill
	ctx      context.Context
	clock    record.Clock
	progress func(line string)
	// requests are the file's, and then the health route if there is one.
	requests []file.Request
	sender   *send.Sender
	instruments
	record *record.Record
	// background has each dependency and route that was called with no request in the service.
	background []string
	// capacities has what each request has been seen to carry.
	capacities map[int]capacity
	// frozen is set if the service did not get over the search for a rate.
	frozen error
}

// Run drills each dependency in turn, and tells progress of each step. An error is one of set-up, or the context's.
func Run(ctx context.Context, d *file.Drill, progress func(line string)) (*record.Record, error) {
	running, stop := context.WithTimeout(ctx, file.MaxDuration)
	defer stop()
	trust, err := reach.Trust()
	if err != nil {
		return nil, err
	}
	transport := send.NewTransport(trust)
	defer transport.CloseIdleConnections()
	r := newRunner(running, d, transport, progress)
	defer r.sender.Wait()
	defer stop()

	if r.instruments, err = openInstruments(running, d, r.clock, trust); err != nil {
		return nil, cmp.Or(ctx.Err(), hidden(d, err))
	}
	defer r.close()
	if err := r.run(); ctx.Err() != nil || err != nil {
		return nil, cmp.Or(ctx.Err(), hidden(d, err))
	}
	return r.record, nil
}

// hidden is the last word on an error, which may quote the file.
func hidden(d *file.Drill, err error) error {
	if err == nil {
		return nil
	}
	return errors.New(d.Secrets.Hide(err.Error()))
}

func newRunner(ctx context.Context, d *file.Drill, transport http.RoundTripper, progress func(string)) *runner {
	r := &runner{
		Drill: d, ctx: ctx, clock: record.StartClock(), progress: progress, requests: slices.Clone(d.Requests),
		record: &record.Record{Name: d.Name}, capacities: map[int]capacity{},
	}
	if d.Health != "" {
		r.requests = append(r.requests, file.Request{Name: file.HealthName, Step: file.Step{Method: http.MethodGet, URL: d.Health}, Rate: healthRate})
	}
	for _, request := range r.requests {
		u, _ := url.Parse(request.URL) // the file's reader has
		path, _ := url.PathUnescape(u.EscapedPath())
		r.record.Requests = append(r.record.Requests, record.Request{
			Name: request.Name, Method: request.Method, Path: d.Secrets.Hide(cmp.Or(path, "/")), Port: portOf(u),
			Health: request.Name == file.HealthName, GivenRate: request.Rate > 0,
		})
	}
	var longest time.Duration
	if d.Relay != nil {
		longest = longestPressure(d.Relay.TimeoutWithin)
	}
	for _, dependency := range d.Dependencies {
		longest = max(longest, longestPressure(dependency.TimeoutWithin))
		r.record.Trials = append(r.record.Trials, &record.Trial{
			Dependency: dependency.Name, TimeoutWithin: dependency.TimeoutWithin, LimitWithin: dependency.LimitWithin,
			RecoverWithin: d.RecoverWithin, Uses: make([]record.Use, len(r.requests)), SkipErrors: d.SkipErrors,
		})
	}
	r.sender = send.New(ctx, d, r.requests, send.Options{Transport: transport, Clock: r.clock, Deadline: longest + 10*time.Second})
	return r
}

func portOf(u *url.URL) string {
	return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
}

func (r *runner) run() error {
	if err := r.makeContact(); err != nil {
		return err
	}
	r.learn()
	var notRun string
	for i, t := range r.trials() {
		recorded := t.Trial
		if recorded.NotRun = notRun; notRun != "" {
			continue
		}
		well, err := t.run()
		switch {
		case r.ctx.Err() != nil:
			// Its last waits were cut short, and would pass for the service's fault.
			notRun = fmt.Sprintf("The drill reached its limit of %g minutes. Put fewer dependencies or requests in one file.", file.MaxDuration.Minutes())
			recorded.Phases, recorded.NotRun = nil, notRun
		case err != nil && i == 0:
			return err
		case err != nil:
			notRun = r.Secrets.Hide(fmt.Sprintf("The drill of %s could not begin: %v.", recorded.Dependency, err))
			recorded.Phases, recorded.NotRun = nil, notRun
		case !well:
			notRun = fmt.Sprintf("The drill stopped, because the service was not well after the drill of %s.", t.look().Subject())
		}
	}
	return nil
}

// trials puts the database first, since the load of any other could deadlock its pool.
func (r *runner) trials() (all []*trial) {
	for i, recorded := range r.record.Trials {
		all = append(all, &trial{runner: r, Trial: recorded, standIn: r.standIns[i]})
	}
	if r.relay == nil {
		return all
	}
	first := &record.Trial{
		Dependency: file.DatabaseName, Relayed: true, TimeoutWithin: r.Relay.TimeoutWithin, LimitWithin: r.Relay.LimitWithin,
		RecoverWithin: r.RecoverWithin, Uses: make([]record.Use, len(r.requests)), SkipErrors: r.SkipErrors,
	}
	if r.OnlyPool {
		all, r.record.Trials = nil, nil
	}
	r.record.Trials = slices.Insert(r.record.Trials, 0, first)
	return slices.Insert(all, 0, &trial{runner: r, Trial: first})
}

func (r *runner) say(format string, args ...any) {
	if r.ctx.Err() == nil {
		r.progress(fmt.Sprintf(format, args...))
	}
}

// How often a wait looks: at the whole record, and at one request or call.
const (
	lookEvery   = 250 * time.Millisecond
	glanceEvery = 5 * time.Millisecond
)

func (r *runner) pause(length time.Duration) {
	select {
	case <-time.After(length):
	case <-r.ctx.Done():
	}
}

// await asks done at each interval, and reports whether it said yes in time.
func (r *runner) await(within, interval time.Duration, done func() bool) bool {
	for end := r.clock() + within; !done(); r.pause(interval) {
		if r.clock() >= end || r.ctx.Err() != nil {
			return false
		}
	}
	return true
}

// answer waits for a request that has been sent, and returns it as it then stands.
func (r *runner) answer(exchange int, within time.Duration) record.Exchange {
	r.await(within, glanceEvery, func() bool { return r.sender.Exchange(exchange).Done() })
	return r.sender.Exchange(exchange)
}

// quieten stops the load, and waits for the requests that are open. The sender's deadline ends each.
func (r *runner) quieten() {
	r.sender.Steady(nil)
	r.await(file.MaxDuration, glanceEvery, func() bool { return r.sender.Unanswered() == 0 })
}

// slowest is the longest that a request takes alone.
func (r *runner) slowest() time.Duration {
	return slices.Max(stats.Each(r.record.Requests, func(request record.Request) time.Duration { return request.Alone }))
}
