package checkout

import (
	"cmp"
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
	// An order that is older than KeyLifetime is never charged. It is looked up after each Recheck.
	KeyLifetime, Recheck time.Duration
}

// Declare declares the settings.
func (c *ReconcileConfig) Declare(d envconfig.Declarer) {
	d.Duration(&c.Interval, "interval", 500*time.Millisecond, 10*time.Millisecond, time.Hour, "Time between looks for orders that are pending past their request's deadline.")
	d.Duration(&c.Lease, "lease", 2*time.Second, 10*time.Millisecond, time.Hour, "Time between attempts at one order while the provider gives no answer, and the first backoff.")
	d.Duration(&c.MaxBackoff, "max_backoff", time.Minute, 10*time.Millisecond, 24*time.Hour, "Longest time between attempts at an order that the provider refuses, as with a 4xx. The time doubles from the lease.")
	d.Int(&c.Batch, "batch", 16, 1, 1000, "Most orders worked on at once. Each takes a payment permit.")
	d.Int(&c.Charges, "charges", 2, 0, 100, "Attempts that repeat the charge. Later ones void the key and so cancel the order.")
	d.Duration(&c.KeyLifetime, "key_lifetime", defaultKeyLifetime, time.Millisecond, 365*24*time.Hour, "Age past which a pending order is never charged, only looked up. Keep it under the time for which the provider remembers a key.")
	d.Duration(&c.Recheck, "recheck", 10*time.Minute, 10*time.Millisecond, 24*time.Hour, "Least time between attempts at an order that is past key_lifetime.")
}

func (c ReconcileConfig) keyLifetime() time.Duration {
	return cmp.Or(c.KeyLifetime, defaultKeyLifetime)
}

func (c ReconcileConfig) expired(overdue store.Overdue) bool { return overdue.Age >= c.keyLifetime() }

// delay is the time from an attempt that left an order pending to the next.
func (c ReconcileConfig) delay(overdue store.Overdue, refused bool) time.Duration {
	switch {
	case c.expired(overdue):
		return max(c.Recheck, c.backoff(overdue.Attempt))
	case refused:
		return c.backoff(overdue.Attempt)
	default:
		// The breaker spares a provider that is down, and its orders should be finished as soon as it is back.
		return c.Lease
	}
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
	DB       dbpool.DB
	Payments payment.Provider
	Config   ReconcileConfig
	// Resolve, if set, replaces the rule that decides an order's status: repeat the charge, and after
	// Config.Charges attempts void it. With Pending the order comes round again. It is not asked about
	// an order that is past Config.KeyLifetime.
	Resolve func(context.Context, payment.Permit, store.Overdue) store.Status
}

// Run works until ctx ends.
func (r *Reconciler) Run(ctx context.Context) {
	for ctx.Err() == nil {
		if r.pass(ctx) == r.Config.Batch {
			continue // more may be due
		}
		select {
		case <-ctx.Done():
		case <-time.After(r.Config.Interval):
		}
	}
}

// pass works on one batch and returns the number of attempts that it made.
func (r *Reconciler) pass(ctx context.Context) int {
	var due int
	query(ctx, r.DB, "look for pending orders", func(ctx context.Context, conn *pgx.Conn) (err error) {
		due, err = store.CountOverdue(ctx, conn, r.Config.Batch)
		return err
	})
	var working sync.WaitGroup
	var attempts atomic.Int64
	for range due {
		working.Go(func() {
			if r.attempt(ctx) {
				attempts.Add(1)
			}
		})
	}
	working.Wait()
	return int(attempts.Load())
}

// attempt works on the order that has been overdue longest, and reports whether it got to one. The
// permit comes before the claim, so a turn without a permit leaves every order as it was.
func (r *Reconciler) attempt(ctx context.Context) bool {
	ctx, span := otel.Tracer("headroom/checkout").Start(ctx, "reconcile")
	defer span.End()

	// It shares the requests' bulkhead, so the provider's limit holds. It waits longer than they do,
	// or under overload it would be shed with them and orders would stay pending.
	ctx, permit, err := r.Payments.AdmitBackground(ctx, r.Config.Lease)
	if err != nil {
		return false
	}
	defer permit.Release()

	var claimed []store.Overdue
	query(ctx, r.DB, "claim a pending order", func(ctx context.Context, conn *pgx.Conn) (err error) {
		claimed, err = store.ClaimOverdue(ctx, conn, 1, r.Config.Lease)
		return err
	})
	if len(claimed) == 0 {
		return false
	}
	overdue := claimed[0]
	status := r.resolve(ctx, permit, overdue)
	permit.Release()

	if delay := r.Config.delay(overdue, permit.Refused()); status == store.Pending && delay > r.Config.Lease {
		query(ctx, r.DB, "postpone a pending order", func(ctx context.Context, conn *pgx.Conn) error {
			return store.Postpone(ctx, conn, overdue.ID, delay)
		})
	}
	if order := settle.Record(ctx, r.DB, overdue.Order, status); order.Status != store.Pending {
		slog.InfoContext(ctx, "reconciled", "order", order.ID, "status", order.Status, "attempt", overdue.Attempt)
	}
	return true
}

func (r *Reconciler) resolve(ctx context.Context, permit payment.Permit, overdue store.Overdue) store.Status {
	switch {
	case r.Config.expired(overdue):
		return resolveExpired(ctx, permit, overdue.Order)
	case r.Resolve != nil:
		return r.Resolve(ctx, permit, overdue)
	case overdue.Attempt > r.Config.Charges:
		return permit.Void(ctx, overdue.Order)
	default:
		return permit.Charge(ctx, overdue.Order)
	}
}

// query only logs a failure, because background work comes round again.
func query(ctx context.Context, db dbpool.DB, purpose string, fn func(context.Context, *pgx.Conn) error) {
	bounded, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	if err := db.Use(bounded, fn); err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "cannot "+purpose, "error", err)
	}
}
