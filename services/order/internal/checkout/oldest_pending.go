package checkout

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"headroom/services/order/internal/store"
)

// trusted is how long we go by the answer that no order is pending.
const trusted = 3 * time.Second

// A sighting is the age of the oldest pending order at some time, or 0 if there was none.
type sighting struct {
	age time.Duration
	at  time.Time
}

// ageNow is the oldest that a pending order can be by now. If there was none, one may have been placed just after.
func (s sighting) ageNow() time.Duration {
	since := time.Since(s.at)
	if s.age == 0 && since < trusted {
		return 0
	}
	return s.age + since
}

// ReportOldest keeps the metric headroom_orders_oldest_pending_seconds up to date until ctx ends. It
// asks the database each second, so that a scrape never waits for a connection. While the pool is full
// or the database does not answer, the metric grows from the last answer, so that its alert still fires.
func (r *Reconciler) ReportOldest(ctx context.Context) {
	var latest atomic.Pointer[sighting]
	latest.Store(&sighting{at: time.Now()})
	meter := otel.Meter("headroom/checkout")
	gauge, errGauge := meter.Float64ObservableGauge("headroom.orders.oldest_pending",
		metric.WithUnit("s"), metric.WithDescription("Age of the oldest pending order. 0 if there is none."))
	callback, errCallback := meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		o.ObserveFloat64(gauge, latest.Load().ageNow().Seconds())
		return nil
	}, gauge)
	if err := errors.Join(errGauge, errCallback); err != nil {
		slog.ErrorContext(ctx, "cannot report the oldest pending order", "error", err)
		return
	}
	defer func() { _ = callback.Unregister() }()
	for ticks := time.Tick(time.Second); ctx.Err() == nil; {
		query(ctx, r.DB, "find the oldest pending order", func(ctx context.Context, conn *pgx.Conn) error {
			age, err := store.OldestPending(ctx, conn)
			if err == nil {
				latest.Store(&sighting{age, time.Now()})
			}
			return err
		})
		select {
		case <-ctx.Done():
		case <-ticks:
		}
	}
}
