package gate_test

import (
	"log/slog"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"headroom/services/platform/gate"
	"headroom/services/platform/telemetry"
)

func TestAPeakShowsToEveryReaderForOneSecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, meter := newGate(t, gate.Config{Limit: 2, Wait: time.Hour})
		first, _, waiter := arrive(g), arrive(g), arrive(g)
		time.Sleep(time.Minute)
		waiter.leave()
		synctest.Wait()
		first.release()

		peaks := func() [2]int { return [2]int{meter.Stats().PeakInUse, meter.Stats().PeakWaiting} }
		assert.Equal(t, [2]int{2, 1}, peaks())
		time.Sleep(time.Second)
		assert.Equal(t, [2]int{2, 1}, peaks())
		time.Sleep(100 * time.Millisecond)
		assert.Equal(t, [2]int{1, 0}, peaks())
	})
}

func TestTheOldestHolderIsOneWhoStillHolds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, meter := newGate(t, gate.Config{})
		first := arrive(g)
		time.Sleep(time.Second)
		second := arrive(g)
		time.Sleep(time.Second)
		assert.Equal(t, 2*time.Second, meter.Stats().OldestHolder)
		first.release()
		assert.Equal(t, time.Second, meter.Stats().OldestHolder)
		second.release()
		assert.Zero(t, meter.Stats().OldestHolder)
	})
}

func TestInnerTimeIsChargedToEverySlotStillHeld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		workers, workersMeter := newGate(t, gate.Config{})
		permits, permitsMeter := newGate(t, gate.Config{})
		db, dbMeter := newGate(t, gate.Config{Limit: 1, Wait: time.Hour})
		ctx, _, err := workers.Acquire(t.Context())
		require.NoError(t, err)
		ctx, releasePermit, err := permits.Acquire(ctx)
		require.NoError(t, err)
		useForASecond := func() {
			_, release, err := db.Acquire(ctx)
			require.NoError(t, err)
			time.Sleep(time.Second)
			release()
		}

		time.AfterFunc(2*time.Second, arrive(db).release)
		useForASecond()
		assert.Equal(t, 3*time.Second, workersMeter.Stats().Nested["db"], "the wait counts with the hold")
		releasePermit()
		useForASecond()
		assert.Equal(t, 3*time.Second, permitsMeter.Stats().Nested["db"])
		assert.Empty(t, dbMeter.Stats().Nested)
	})
}

func TestAWaitIsASpanInTheCallersTrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		spans := tracetest.NewSpanRecorder()
		ctx, _ := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)).Tracer("").Start(t.Context(), "request")
		g, _ := newGate(t, gate.Config{Limit: 1, Wait: time.Second})
		arrive(g)
		_, _, err := g.Acquire(ctx)
		require.Error(t, err)

		require.Len(t, spans.Ended(), 1)
		span := spans.Ended()[0]
		assert.Equal(t, "wait db", span.Name())
		assert.Equal(t, time.Second, span.EndTime().Sub(span.StartTime()))
		assert.Equal(t, codes.Error, span.Status().Code)
	})
}

// Dashboards and alerts read these names.
func TestMetricsKeepTheirNamesAndIncludeAbandonedWaits(t *testing.T) {
	tel, err := telemetry.Start(t.Context(), "test", telemetry.Config{}.Sampler(), slog.LevelInfo)
	require.NoError(t, err)
	gates, err := gate.NewRegistry(otel.GetMeterProvider())
	require.NoError(t, err)
	synctest.Test(t, func(t *testing.T) {
		db := gate.New(gates.Add(db), gate.Config{Limit: 1, Wait: time.Hour})
		ctx, _, err := db.Acquire(t.Context())
		require.NoError(t, err)
		_, releasePermit, err := gate.New(gates.Add(gate.Spec{Name: "payment"}), gate.Config{}).Acquire(ctx)
		require.NoError(t, err)
		waiter := arrive(db)
		time.Sleep(3 * time.Second)
		waiter.leave()
		releasePermit()
		synctest.Wait()

		text := assert.HTTPBody(tel.Metrics.ServeHTTP, http.MethodGet, "/metrics", nil)
		for _, line := range []string{
			`limit{resource="db"} 1`,
			`limit{resource="payment"} 0`,
			`in_use{resource="db"} 1`,
			`waiting{resource="db"} 0`,
			`in_use_peak{resource="payment"} 1`,
			`waiting_peak{resource="db"} 1`,
			`oldest_holder_seconds{resource="db"} 3`,
			`wait_seconds_count{resource="db"} 2`,
			`wait_seconds_sum{resource="db"} 3`,
			`wait_seconds_bucket{resource="db",le="0.8"} 1`,
			`hold_seconds_sum{resource="payment"} 3`,
			`rejections_total{reason="caller_left",resource="db"} 1`,
			`rejections_total{reason="queue_full",resource="db"} 0`,
			`nested_seconds_total{inner="payment",resource="db"} 3`,
		} {
			assert.Contains(t, text, "\nheadroom_gate_"+line+"\n")
		}
	})
}
