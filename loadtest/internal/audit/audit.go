// Package audit checks a stack's orders and stock against the payment provider's ledger.
//
// The two cannot be read at one instant, and the stack may be under load. So the
// orders are read between two readings of the ledger, and a rule is broken only
// if no order of events explains what was seen. A charge comes before its order is
// paid, so a paid order is looked up in the later reading. A charge is voided before
// its order is cancelled, so a charge needs an order only if it is in both readings.
//
// All three come sorted by order and are compared as they arrive, so memory does not
// grow with the shop. The earlier reading waits in a file, at a few bytes a charge.
package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/stack"
)

// listed bounds Report.Violations.
const listed = 100

// A Report is what one audit found.
type Report struct {
	Paid    int `json:"paid"`
	Pending int `json:"pending"`
	Charges int `json:"charges"`
	// ChargedTwice counts orders with several charges, and Unmatched the charged ones that are neither paid nor pending.
	ChargedTwice int `json:"charged_twice"`
	Unmatched    int `json:"unmatched_charges"`
	// Violations describes the first hundred of ViolationCount.
	Violations     []string `json:"violations"`
	ViolationCount int      `json:"violation_count"`
}

func (r *Report) violate(format string, args ...any) {
	r.ViolationCount++
	if len(r.Violations) < listed {
		r.Violations = append(r.Violations, fmt.Sprintf(format, args...))
	}
}

// append adds the violations of another report after r's own.
func (r *Report) append(other Report) {
	r.ViolationCount += other.ViolationCount
	r.Violations = append(r.Violations, other.Violations[:min(len(other.Violations), listed-len(r.Violations))]...)
}

// Run audits a stack, which may be serving requests meanwhile.
func Run(ctx context.Context, s *stack.Stack) (Report, error) {
	conn, err := s.Connect(ctx)
	if err != nil {
		return Report{}, err
	}
	defer conn.Close(ctx)

	earlier, err := spoolOrderIDs(s.Charges(ctx))
	if err != nil {
		return Report{}, err
	}
	defer earlier.close()
	j := judge{keyLifetime: keyLifetime(ctx, s)}
	report, err := j.compare(earlier.ids(), readOrders(ctx, conn), s.Charges(ctx))
	if errors.Is(err, errOrderMissing) {
		// A checkout that charges inside its transaction has yet to show its order.
		if err = awaitOpenTransactions(ctx, conn); err == nil {
			j.waited = true
			report, err = j.compare(earlier.ids(), readOrders(ctx, conn), s.Charges(ctx))
		}
	}
	if err != nil {
		return Report{}, err
	}
	// The products have a snapshot of their own, so no rule spans them and the orders.
	for p, err := range readProducts(ctx, conn) {
		if err != nil {
			return Report{}, err
		}
		judgeProduct(&report, p)
	}
	return report, nil
}

// keyLifetime asks order for its setting. An audit is also wanted when order is down, and then takes the default.
func keyLifetime(ctx context.Context, s *stack.Stack) time.Duration {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	var settings struct {
		Lifetime string `json:"reconcile.key_lifetime"`
	}
	if answer, err := s.Get(ctx, "order", "/settings"); err == nil {
		_ = json.Unmarshal(answer, &settings)
	}
	lifetime, _ := time.ParseDuration(cmp.Or(settings.Lifetime, catalog.Defaults()["order.reconcile.key_lifetime"])) // order has checked it
	return lifetime
}

// Settle waits until no order is pending, or ctx ends. It does not wait for those that need
// review, which may never end by themselves.
func Settle(ctx context.Context, s *stack.Stack) error {
	conn, err := s.Connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	const settled = `SELECT NOT EXISTS (SELECT FROM orders WHERE status = 'pending' AND created_at > now() - $1::interval)`
	if err := await(ctx, conn, settled, keyLifetime(ctx, s)); err != nil {
		return fmt.Errorf("wait for pending orders to finish: %w", err)
	}
	return nil
}

// awaitOpenTransactions waits for every transaction that has written so far to end.
func awaitOpenTransactions(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var now string
	err := conn.QueryRow(ctx, `SELECT pg_current_xact_id()::text`).Scan(&now)
	if err == nil {
		err = await(ctx, conn, `SELECT pg_snapshot_xmin(pg_current_snapshot()) > $1::text::xid8`, now)
	}
	if err != nil {
		return fmt.Errorf("a charge has no order yet, and an open transaction may hold it: %w", err)
	}
	return nil
}

func await(ctx context.Context, conn *pgx.Conn, condition string, args ...any) error {
	for {
		var holds bool
		if err := conn.QueryRow(ctx, condition, args...).Scan(&holds); err != nil || holds {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}
