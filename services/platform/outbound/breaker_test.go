package outbound

import (
	"errors"
	"net/http"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/gate"
)

var guarded = Config{
	Timeout: time.Second,
	Breaker: BreakerConfig{Enabled: true, FailureRate: 0.5, MinCalls: 4, Window: time.Minute, Delay: 200 * time.Millisecond},
}

func trip(t *testing.T, d *dependency) {
	t.Helper()
	for range guarded.Breaker.MinCalls {
		require.Equal(t, Failed, d.get(t.Context(), "/500"))
	}
	require.Equal(t, gate.BreakerOpen, d.get(t.Context(), "/200"))
}

func TestTheBreakerOpensProbesOneAtATimeAndCloses(t *testing.T) {
	withDependency(t, guarded, func(t *testing.T, d *dependency) {
		trip(t, d)
		time.Sleep(guarded.Breaker.Delay)
		time.AfterFunc(time.Second/2, func() { assert.Equal(t, gate.BreakerOpen, d.get(t.Context(), "/200")) })
		assert.Equal(t, TimedOut, d.get(t.Context(), "/hang"))
		assert.Equal(t, gate.BreakerOpen, d.get(t.Context(), "/200"), "a failed probe opens it again")
		assert.EqualValues(t, guarded.Breaker.MinCalls+1, d.calls.Load())

		time.Sleep(guarded.Breaker.Delay)
		assert.Equal(t, Answered, d.get(t.Context(), "/200"))
		trip(t, d) // takes as many failures as the first time
	})
}

func TestAProbeThatLearnsNothingMakesWayForAnother(t *testing.T) {
	withDependency(t, guarded, func(t *testing.T, d *dependency) {
		trip(t, d)
		time.Sleep(guarded.Breaker.Delay)
		_, unused, err := d.Admit(t.Context(), Priority{})
		require.NoError(t, err)
		unused.Release()
		assert.Equal(t, CallerLeft, d.get(leavingAfter(t, time.Millisecond), "/hang"))
		assert.Equal(t, Answered, d.get(t.Context(), "/200"))
	})
}

func TestOurOwnRejectionsAndDeparturesDoNotOpenTheBreaker(t *testing.T) {
	c := guarded
	c.Bulkhead.Limit = 1
	withDependency(t, c, func(t *testing.T, d *dependency) {
		for range 2 * c.Breaker.MinCalls {
			go func() { assert.Equal(t, CallerLeft, d.get(leavingAfter(t, time.Millisecond), "/hang")) }()
			synctest.Wait()
			assert.Equal(t, gate.WaitExceeded, d.get(t.Context(), "/200"))
			time.Sleep(2 * time.Millisecond)
			assert.Equal(t, PastDeadline, d.get(within(t, time.Millisecond), "/hang"))
		}
		trip(t, d) // nor were they counted as successes
	})
}

func TestABreakerThatIsOffNeverOpens(t *testing.T) {
	c := guarded
	c.Breaker.Enabled = false
	withDependency(t, c, func(t *testing.T, d *dependency) {
		for range 2 * c.Breaker.MinCalls {
			assert.Equal(t, Failed, d.get(t.Context(), "/500"))
		}
	})
}

func TestCallsWithTheirOwnBreakerAreShedOnlyForTheirOwnFailures(t *testing.T) {
	c, own := guarded, Priority{OwnBreaker: true}
	withDependency(t, c, func(t *testing.T, d *dependency) {
		trip(t, d)
		for range c.Breaker.MinCalls {
			_, err := d.Do(t.Context(), own, Request{Method: http.MethodGet, Path: "/500"})
			assert.ErrorAs(t, err, new(*Failure))
		}
		_, err := d.Do(t.Context(), own, Request{Method: http.MethodGet, Path: "/200"})
		assert.Equal(t, &gate.Rejection{Resource: "payment", Reason: gate.BreakerOpen}, err)
	})
}

var byDefault = Config{Breaker: BreakerConfig{Enabled: true}}

func TestTheBreakerOpensAtAnyTraffic(t *testing.T) {
	for _, gap := range []time.Duration{0, time.Second, time.Hour} {
		withDependency(t, byDefault, func(t *testing.T, d *dependency) {
			for range 10 {
				time.Sleep(gap)
				require.Equal(t, TimedOut, d.get(t.Context(), "/hang"))
			}
			assert.Equal(t, gate.BreakerOpen, d.get(t.Context(), "/200"))
			time.Sleep(defaults.Breaker.Delay)
			assert.Equal(t, Answered, d.get(t.Context(), "/200"))
			assert.Equal(t, TimedOut, d.get(t.Context(), "/hang"))
			assert.Equal(t, Answered, d.get(t.Context(), "/200"), "the old run is forgotten")
		})
	}
}

func TestADependencyThatIsMostlyWellKeepsItsBreakerClosed(t *testing.T) {
	for _, c := range []struct {
		gap       time.Duration
		good, bad int
	}{{5 * time.Millisecond, 60, 40}, {500 * time.Millisecond, 11, 9}} {
		withDependency(t, byDefault, func(t *testing.T, d *dependency) {
			for i := range 10 * (c.good + c.bad) {
				path, want := "/200", Answered
				if i%(c.good+c.bad) >= c.good {
					path, want = "/500", Failed
				}
				require.Equal(t, want, d.get(t.Context(), path), "call %d", i)
				time.Sleep(c.gap)
			}
		})
	}
}

func TestOnlyManySubjectsOpenTheBreaker(t *testing.T) {
	for _, c := range []struct {
		path     string
		gap      time.Duration
		subjects int
		sent     int64
	}{
		{"/403", 0, 100, 20},
		{"/403", time.Second, 100, 10},
		{"/403", 0, 5, 100},
		{"/403", time.Second, 5, 100},
		{"/500", time.Second, 5, 100},
		{"/402", 0, 100, 100},
	} {
		withDependency(t, byDefault, func(t *testing.T, d *dependency) {
			for i := range 100 {
				time.Sleep(c.gap)
				_, err := d.Do(t.Context(), Priority{}, Request{
					Method: http.MethodPost, Path: c.path, Subject: strconv.Itoa(i % c.subjects),
					Refused: func(r Response) bool { return r.Status == http.StatusForbidden },
				})
				if errors.As(err, new(*gate.Rejection)) {
					break
				}
			}
			assert.Equal(t, c.sent, d.calls.Load(), "%+v", c)
		})
	}
}
