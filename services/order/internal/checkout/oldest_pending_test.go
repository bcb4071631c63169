package checkout

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"headroom/services/platform/dbpool"
)

func TestTheOldestPendingAgeGrowsWhileTheDatabaseDoesNotAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		some, none := sighting{time.Hour, time.Now()}, sighting{0, time.Now()}
		time.Sleep(time.Second)
		assert.Equal(t, time.Hour+time.Second, some.ageNow())
		assert.Zero(t, none.ageNow())
		time.Sleep(59 * time.Second)
		assert.Equal(t, time.Hour+time.Minute, some.ageNow())
		assert.Equal(t, time.Minute, none.ageNow())
	})
}

func TestTheOldestPendingAgeIsReportedWhileThePoolIsFull(t *testing.T) {
	reader := sdkmetric.NewManualReader()
	usual := otel.GetMeterProvider()
	otel.SetMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)))
	defer otel.SetMeterProvider(usual)
	age := func() float64 {
		var collected metricdata.ResourceMetrics
		assert.NoError(t, reader.Collect(t.Context(), &collected))
		for _, scope := range collected.ScopeMetrics {
			for _, m := range scope.Metrics {
				if m.Name == "headroom.orders.oldest_pending" {
					return m.Data.(metricdata.Gauge[float64]).DataPoints[0].Value
				}
			}
		}
		return -1
	}

	db := &fillsAfterOneUse{DB: newShop(t).checkout.DB, refused: make(chan struct{})}
	require.NoError(t, db.DB.Use(t.Context(), func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `INSERT INTO orders (user_id, status, total_cents, created_at, reconcile_at)
			VALUES (1, 'pending', 1, now() - interval '1 hour', now())`)
		return err
	}))
	ctx, stop := context.WithCancel(t.Context())
	var reporting sync.WaitGroup
	defer reporting.Wait()
	defer stop()
	reporting.Go(func() { (&Reconciler{DB: db}).ReportOldest(ctx) })
	<-db.refused
	<-db.refused
	first := age()
	assert.Greater(t, first, 3600.0)
	assert.Eventually(t, func() bool { return age() > first }, time.Minute, time.Millisecond)
}

type fillsAfterOneUse struct {
	dbpool.DB
	used    atomic.Bool
	refused chan struct{}
}

func (db *fillsAfterOneUse) Use(ctx context.Context, fn func(context.Context, *pgx.Conn) error) error {
	if !db.used.Swap(true) {
		return db.DB.Use(ctx, fn)
	}
	select {
	case db.refused <- struct{}{}:
	case <-ctx.Done():
	}
	return errors.New("the pool is full")
}
