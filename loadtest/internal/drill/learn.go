package drill

import (
	"context"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/file"
)

// usage is what one stream was seen to use when it was sent alone.
type usage struct {
	// calls has an entry for each dependency.
	calls    []bool
	database bool
}

// solo is what happened while one stream was sent alone.
type solo struct {
	during span
	sent   []exchange
	// calls has those of each dependency.
	calls   [][]call
	samples []sessionSample
}

// learn sends each stream alone.
func (r *runner) learn(ctx context.Context) ([]usage, error) {
	r.say("Sending each request alone, to learn what it calls")
	solos := make([]solo, len(r.streams))
	for i, stream := range r.streams {
		t, err := r.send(ctx, []file.Request{stream})
		if err != nil {
			return nil, err
		}
		if err := pause(t, min(max(seconds(3/stream.Rate), 1500*time.Millisecond), 5*time.Second)); err != nil {
			return nil, err
		}
		alone := solo{during: span{t.started, time.Now()}, sent: t.exchanges()}
		if err := t.stop(); err != nil {
			return nil, err
		}
		for _, s := range r.standIns {
			alone.calls = append(alone.calls, arrivedIn(s.calls(), alone.during))
		}
		if r.database != nil {
			alone.samples = sampledIn(r.database.samples(), alone.during)
		}
		solos[i] = alone
	}
	return usages(solos), nil
}

func usages(solos []solo) []usage {
	uses := make([]usage, len(solos))
	for i, alone := range solos {
		uses[i].database = alone.keepsSessionsBusy()
		for dependency, calls := range alone.calls {
			// Background work calls whatever is sent, so the quietest other stream shows how much there is.
			background := quantile(each(slices.Concat(solos[:i], solos[i+1:]), func(other solo) float64 {
				return float64(len(other.calls[dependency])) * alone.during.seconds() / other.during.seconds()
			}), 0)
			sent := float64(len(alone.sent))
			aboveBackground := float64(len(calls))-background >= max(2, 0.15*sent)
			eachCalls := share(alone.sent, func(e exchange) bool { return slices.ContainsFunc(calls, e.wasOpenFor) }) >= 0.8
			uses[i].calls = append(uses[i].calls, aboveBackground || eachCalls)
		}
	}
	return uses
}

// keepsSessionsBusy reports whether some session changed its state between each request and the next.
func (s solo) keepsSessionsBusy() bool {
	interval := s.during.length()/time.Duration(max(1, len(s.sent)-1)) + 30*time.Millisecond
	return share(s.samples, func(sample sessionSample) bool {
		return slices.ContainsFunc(sample.sessions, func(s session) bool { return s.state != sessionHidden && s.inState < interval })
	}) >= 0.75
}
