package telemetry_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"

	"headroom/services/platform/telemetry"
)

const sampled = "00-0123456789abcdef0123456789abcdef-0123456789abcdef-01"

// recorded sends requests a millisecond apart, and counts those that are traced.
func recorded(requests int, traceparent string) (n int) {
	for range requests {
		ctx := otel.GetTextMapPropagator().Extract(context.Background(), propagation.MapCarrier{"traceparent": traceparent})
		if _, span := otel.Tracer("").Start(ctx, "request"); span.IsRecording() {
			n++
		}
		time.Sleep(time.Millisecond)
	}
	return n
}

func TestTheCapHoldsWhenEveryClientAsksForATraceUnlessCallersAreTrusted(t *testing.T) {
	const burst, seconds = 10, 5
	for trusted, want := range map[bool]int{false: burst + 10*seconds, true: 1000 * seconds} {
		start(t, telemetry.Config{MaxTraces: 10, TrustCallers: trusted})
		synctest.Test(t, func(t *testing.T) {
			assert.Equal(t, want, recorded(1000*seconds, sampled))
		})
	}
}

func TestOneCallerIsTracedWhileTheServicesOwnTracesFillTheCap(t *testing.T) {
	start(t, telemetry.Config{SampleRate: 1, MaxTraces: 10})
	synctest.Test(t, func(t *testing.T) {
		own := 0
		for range 10 {
			own += recorded(499, "")
			assert.Equal(t, 1, recorded(1, sampled))
		}
		assert.Equal(t, 10+5*10-10, own, "the burst and five seconds' worth, less the callers'")
	})
}
