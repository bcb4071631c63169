package live

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/spec"
	"headroom/services/platform/gate"
)

var ramp = spec.Stream{Name: "reads", Rate: 10, RampTo: 110, Random: true, Deadline: time.Second, Until: 10 * time.Second}

func TestARandomRampPublishesWhatWasJustDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, page := NewLoadMetrics(KindHold), httptest.NewRecorder()
		sent, end := m.follow(load.Load{Streams: []spec.Stream{ramp}})
		defer end()
		sent.OnStart(time.Now().Add(-9 * time.Second))
		m.ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		due := ramp.Schedule().Count(spec.Window{From: 9*time.Second - offeredOver, To: 9 * time.Second})
		assert.Regexp(t, fmt.Sprintf(`headroom_load_offered\{.*\} %v\n`, float64(due)/offeredOver.Seconds()), page.Body.String())
		assert.Contains(t, page.Body.String(), `arrivals="random, ramp 10 to 110/s"`)
	})
}

func TestAHoldKeepsARampAtItsRateInTheWindow(t *testing.T) {
	lab := &spec.Lab{Variants: []spec.Variant{{Name: "only"}}, Short: &spec.Profile{Plan: spec.Plan{Streams: []spec.Stream{ramp}}}}
	held := LabWindow{lab, spec.Window{From: 6 * time.Second, To: 10 * time.Second}}.streams("only", time.Hour)[0]
	assert.InDelta(t, 90, held.Rate, 1e-9)
	assert.Equal(t, "random", held.Arrivals())
	assert.LessOrEqual(t, held.VUs(), ramp.VUs())
}

func TestNoLatencyBucketIsWiderThanNinePercent(t *testing.T) {
	buckets := latencyBuckets()
	assert.Subset(t, buckets, gate.SecondsBuckets(), "a query may name a released boundary")
	assert.GreaterOrEqual(t, buckets[len(buckets)-1], 60.0)
	for i, upper := range buckets[1:] {
		assert.LessOrEqual(t, upper, 1.09*buckets[i])
	}
}
