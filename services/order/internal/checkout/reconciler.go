package checkout

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"go.opentelemetry.io/otel"

	"headroom/services/order/internal/payment"
	"headroom/services/order/internal/settle"
	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/envconfig"
)

const queryTimeout = 5 * time.Second

// ReconcileConfig paces the Reconciler.
type ReconcileConfig struct {
	Interval, Lease time.Duration
	MaxBackoff      time.Duration
	Batch, Charges  int
}

// Declare declares the settings.
func (c *ReconcileConfig) Declare(d envconfig.Declarer) {
	d.Duration(&c.Interval, "interval", 500*time.Millisecond, 10*time.Millisecond, time.Hour, "Time between looks for orders that are pending past their request's deadline.")
	d.Duration(&c.Lease, "lease", 2*time.Second, 10*time.Millisecond, time.Hour, "Time between attempts at one order while the provider gives no answer, and the first backoff.")
	d.Duration(&c.MaxBackoff, "max_backoff", time.Minute, 10*time.Millisecond, 24*time.Hour, "Longest time between attempts at an order that the provider refuses, as with a 4xx. The time doubles from the lease.")
	d.Int(&c.Batch, "batch", 16, 1, 1000, "Most orders worked on at once. Each takes a payment permit.")
	d.Int(&c.Charges, "charges", 2, 0, 100, "Attempts that repeat the charge. Later ones void the key and so cancel the order.")
}

// backoff is the time from an attempt that the provider refused to the next.
func (c ReconcileConfig) backoff(attempt int) time.Duration {
	delay := c.Lease
	for ; attempt > 1 && delay < c.MaxBackoff; attempt-- {
		delay = min(2*delay, c.MaxBackoff)
	}
	return delay
}

// Reconciler finishes the orders that a crash or a lost reply left pending. Any number may run: at
// worst two work on the same order, which the charge key and the compare-and-set make harmless.
type Reconciler struct {
	// Resolve asks the provider what status an order should take. With Pending it comes round again.
	Resolve func(context.Context, payment.Permit, store.Overdue) store.Status

	db       dbpool.DB
	payments payment.Provider
	config   func() ReconcileConfig
}

// NewReconciler returns a Reconciler that reads config as it goes.
func NewReconciler(db dbpool.DB, payments payment.Provider, config func() ReconcileConfig) *Reconciler {
	r := &Reconciler{db: db, payments: payments, config: config}
	r.Resolve = r.chargeOrVoid
	return r
}

func (r *Reconciler) chargeOrVoid(ctx context.Context, permit payment.Permit, overdue store.Overdue) store.Status {
	if overdue.Attempt > r.config().Charges {
		return permit.Void(ctx, overdue.Order)
	}
	return permit.Charge(ctx, overdue.Order)
}

// Run works until ctx ends.
func (r *Reconciler) Run(ctx context.Context) {
	// Ticks are short and the interval is checked on each, so that a shorter one applies at once.
	var last time.Time
	for ctx.Err() == nil {
		c := r.config()
		if time.Since(last) >= c.Interval {
			if r.pass(ctx, c) == c.Batch {
				continue
			}
			last = time.Now()
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(c.Interval, 500*time.Millisecond)):
		}
	}
}

// pass works on one batch and returns the number of attempts that it made.
func (r *Reconciler) pass(ctx context.Context, c ReconcileConfig) int {
	var due int
	query(ctx, r.db, "look for pending orders", func(ctx context.Context, conn *pgx.Conn) (err error) {
		due, err = store.CountOverdue(ctx, conn, c.Batch)
		return err
	})
	var working sync.WaitGroup
	var attempts atomic.Int64
	for range due {
		working.Go(func() {
			if r.attempt(ctx, c) {
				attempts.Add(1)
			}
		})
	}
	working.Wait()
	return int(attempts.Load())
}

// attempt works on the order that has been overdue longest, and reports whether it got to one. The
// permit comes before the claim, so a turn without a permit leaves every order as it was.
func (r *Reconciler) attempt(ctx context.Context, c ReconcileConfig) bool {
	ctx, span := otel.Tracer("headroom/checkout").Start(ctx, "reconcile")
	defer span.End()

	// It shares the requests' bulkhead, so the provider's limit holds. It waits longer than they do,
	// or under overload it would be shed with them and orders would stay pending.
	ctx, permit, err := r.payments.AdmitWithin(ctx, c.Lease)
	if err != nil {
		return false
	}
	defer permit.Release()

	var claimed []store.Overdue
	query(ctx, r.db, "claim a pending order", func(ctx context.Context, conn *pgx.Conn) (err error) {
		claimed, err = store.ClaimOverdue(ctx, conn, 1, c.Lease)
		return err
	})
	if len(claimed) == 0 {
		return false
	}
	overdue := claimed[0]
	status := r.Resolve(ctx, permit, overdue)
	permit.Release()

	// Only a refusal backs off. The breaker spares a provider that is down, and its orders should
	// be finished as soon as it is back.
	if delay := c.backoff(overdue.Attempt); status == store.Pending && permit.Refused() && delay > c.Lease {
		query(ctx, r.db, "postpone a pending order", func(ctx context.Context, conn *pgx.Conn) error {
			return store.Postpone(ctx, conn, overdue.ID, delay)
		})
	}
	if order := settle.Record(ctx, r.db, overdue.Order, status); order.Status != store.Pending {
		slog.InfoContext(ctx, "reconciled", "order", order.ID, "status", order.Status, "attempt", overdue.Attempt)
	}
	return true
}

// query only logs a failure, because background work comes round again.
func query(ctx context.Context, db dbpool.DB, purpose string, fn func(context.Context, *pgx.Conn) error) {
	bounded, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	if err := db.Use(bounded, fn); err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "cannot "+purpose, "error", err)
	}
}
