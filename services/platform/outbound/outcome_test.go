package outbound

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/gate"
)

func TestRetryAfterIsSecondsOrADateWithinTheCap(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"7": 7 * time.Second, "86400": MaxRetryAfter, "99999999999999999999": MaxRetryAfter,
		"Mon, 02 Jan 2006 15:00:30 GMT": 30 * time.Second,
		"Tue, 03 Jan 2006 15:00:00 GMT": MaxRetryAfter,
		"Mon, 02 Jan 2006 14:00:00 GMT": 0,
		"":                              0, "-1": 0, "soon": 0,
	} {
		assert.Equal(t, want, parseRetryAfter(http.Header{"Retry-After": {text}, "Date": {"Mon, 02 Jan 2006 15:00:00 GMT"}}), text)
	}
}

func TestAFailureWithRetryAfterIsNotRetried(t *testing.T) {
	for _, status := range []string{"/429", "/503", "/500"} {
		withDependency(t, Config{Retry: RetryConfig{Max: 3}}, func(t *testing.T, d *dependency) {
			_, err := d.Get(t.Context(), status+"?retry-after=7", nil)
			assert.Equal(t, 7*time.Second, RetryAfter(err), status)
			assert.EqualValues(t, 1, d.calls.Load(), status)
		})
	}
}

func TestOverloadKeepsTheBreakerOpenForItsRetryAfter(t *testing.T) {
	withDependency(t, guarded, func(t *testing.T, d *dependency) {
		for range guarded.Breaker.MinCalls {
			require.Equal(t, Shed, d.get(t.Context(), "/429?retry-after=30"))
		}
		time.Sleep(20 * time.Second)
		_, err := d.Get(t.Context(), "/200", nil)
		assert.ErrorAs(t, err, new(*gate.Rejection))
		assert.Equal(t, 10*time.Second, RetryAfter(err))
		time.Sleep(10 * time.Second)
		assert.Equal(t, Answered, d.get(t.Context(), "/200"))
	})
}
