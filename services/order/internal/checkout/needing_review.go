package checkout

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"headroom/services/order/internal/store"
)

// The count reads every pending order, and is for a person, who is in no hurry.
const reviewInterval = 5 * time.Second

// ReportNeedingReview keeps the metric headroom_orders_needing_review up to date until ctx ends. It
// counts by age, so it includes orders that an open breaker keeps from the reconciler. The metric is 0
// until the database first answers, and keeps its value while it does not.
func (r *Reconciler) ReportNeedingReview(ctx context.Context) {
	r.ReportNeedingReviewAt(ctx, time.Tick(reviewInterval))
}

// ReportNeedingReviewAt is ReportNeedingReview that counts at once, and then at each of the ticks.
func (r *Reconciler) ReportNeedingReviewAt(ctx context.Context, ticks <-chan time.Time) {
	gauge, err := otel.Meter("headroom/checkout").Int64Gauge("headroom.orders.needing_review",
		metric.WithDescription("Orders that are pending past reconcile.key_lifetime, and so will not be charged again."))
	if err != nil {
		slog.ErrorContext(ctx, "cannot report the orders that need review", "error", err)
		return
	}
	gauge.Record(ctx, 0)
	for ctx.Err() == nil {
		query(ctx, r.DB, "count the orders that need review", func(ctx context.Context, conn *pgx.Conn) error {
			count, err := store.CountPendingFor(ctx, conn, r.Config.keyLifetime())
			if err == nil {
				gauge.Record(ctx, count)
			}
			return err
		})
		select {
		case <-ctx.Done():
		case <-ticks:
		}
	}
}
