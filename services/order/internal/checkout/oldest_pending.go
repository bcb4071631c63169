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

// ReportOldest keeps the metric headroom_orders_oldest_pending_seconds up to date until ctx ends. It
// asks the database each second, so that a scrape never waits for a connection. The metric has no
// value while the database does not answer, or after ctx has ended.
func (r *Reconciler) ReportOldest(ctx context.Context) {
	var latest atomic.Pointer[time.Duration]
	meter := otel.Meter("headroom/checkout")
	gauge, errGauge := meter.Float64ObservableGauge("headroom.orders.oldest_pending",
		metric.WithUnit("s"), metric.WithDescription("Age of the oldest pending order. 0 if there is none."))
	callback, errCallback := meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		if age := latest.Load(); age != nil {
			o.ObserveFloat64(gauge, age.Seconds())
		}
		return nil
	}, gauge)
	if err := errors.Join(errGauge, errCallback); err != nil {
		slog.ErrorContext(ctx, "cannot report the oldest pending order", "error", err)
		return
	}
	defer func() { _ = callback.Unregister() }()
	for ticks := time.Tick(time.Second); ctx.Err() == nil; {
		latest.Store(r.oldest(ctx))
		select {
		case <-ctx.Done():
		case <-ticks:
		}
	}
}

func (r *Reconciler) oldest(ctx context.Context) (known *time.Duration) {
	query(ctx, r.DB, "find the oldest pending order", func(ctx context.Context, conn *pgx.Conn) error {
		age, err := store.OldestPending(ctx, conn)
		if err == nil {
			known = &age
		}
		return err
	})
	return known
}
