package workshop

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"headroom/loadtest/internal/audit"
	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/shop"
	"headroom/loadtest/internal/stack"
)

// A tester is the stack as a rule sees it. Its methods end the rule at the first thing that is wrong,
// as a test's do, so only the rule's own goroutine may call those that can fail.
type tester struct {
	*stack.Running
	ctx              context.Context
	client           shop.Client
	db               *pgx.Conn
	initial, changed overrides
	alice, bob       string // the tokens of two users
	usedSKUs         int
}

type abort struct{ err error }

func (s *tester) try(rule Rule) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case abort:
			err = cause.err
		default:
			panic(cause)
		}
	}()
	tokens := s.mint(2)
	s.alice, s.bob = tokens[0], tokens[1]
	rule.check(s)
	s.restore()
	s.untilOr(&seenError{what: "a request never ended", hint: statusHints[noAnswer]}, func() bool { return s.calls("order") == 0 })
	s.makeOverdue()
	s.untilOr(&seenError{what: "an order stayed pending", hint: pendingHint}, func() bool {
		return s.count(`SELECT count(*) FROM orders WHERE status = 'pending'`) == 0
	})
	s.until("payment is still being called", func() bool { return s.calls("payment") == 0 })

	report, err := audit.Run(s.ctx, s.Stack)
	s.must(err)
	if report.ViolationCount > 0 {
		s.fail("%s", report.Violations[0])
	}
	return nil
}

func (s *tester) must(err error) {
	if err != nil {
		panic(abort{err})
	}
}

func (s *tester) fail(format string, args ...any) {
	s.must(&seenError{what: fmt.Sprintf(format, args...)})
}

// failAt is fail for a wrong response.
func (s *tester) failAt(r shop.Response, format string, args ...any) {
	s.must(&seenError{what: fmt.Sprintf(format, args...), response: &r})
}

func (s *tester) until(otherwise string, holds func() bool) {
	s.untilOr(&seenError{what: otherwise}, holds)
}

func (s *tester) untilOr(otherwise *seenError, holds func() bool) {
	for start := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > patience {
			otherwise.late = true
			s.must(otherwise)
		}
	}
}

// set changes settings until restore, or the end of the rule.
func (s *tester) set(values overrides) {
	s.must(s.Patch(s.ctx, values))
	for name := range values {
		s.changed[name] = s.initial[name]
	}
}

func (s *tester) restore() {
	s.must(s.Patch(s.ctx, s.changed))
	clear(s.changed)
}

func (s *tester) mint(count int) []string {
	tokens, err := s.MintSessions(s.ctx, count)
	s.must(err)
	return tokens
}

func (s *tester) exec(sql string, args ...any) {
	ctx, cancel := context.WithTimeout(s.ctx, patience)
	defer cancel()
	if _, err := s.db.Exec(ctx, sql, args...); ctx.Err() != nil {
		s.must(&seenError{what: "a transaction was left open, and still holds its locks", hint: openTransactionHint, late: true})
	} else {
		s.must(err)
	}
}

func (s *tester) count(sql string, args ...any) (n int) {
	s.must(s.db.QueryRow(s.ctx, sql, args...).Scan(&n))
	return n
}

// makeOverdue stands in for the passing of each request's deadline, so that the reconciler takes over.
func (s *tester) makeOverdue() {
	s.exec(`UPDATE orders SET reconcile_at = now() WHERE status = 'pending'`)
}

func (s *tester) charges(id int64) (n int) {
	ledger, err := s.Ledger(s.ctx)
	s.must(err)
	for _, charge := range ledger {
		if charge.OrderID == id {
			n++
		}
	}
	return n
}

// calls is how many requests a service is working on or has queued, by its own count.
func (s *tester) calls(service string) int {
	metrics, err := scrape.Read(s.ctx, s.Stack, service)
	s.must(err)
	return int(metrics.Sum("headroom_gate_in_use", "resource", "workers"))
}

func (s *tester) untilCalled(service string) {
	s.until(service+" was never called", func() bool { return s.calls(service) > 0 })
}

// newSKU returns a product that nobody has ordered.
func (s *tester) newSKU() string {
	s.usedSKUs++
	return fmt.Sprintf("SKU-%d", 100+s.usedSKUs)
}
