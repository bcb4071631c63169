package chaos

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"headroom/loadtest/internal/scrape"
)

// recoveryTimeout is when a stack is taken never to recover.
const recoveryTimeout = time.Minute

// await repeats a check until it passes.
func await(ctx context.Context, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, recoveryTimeout)
	defer cancel()
	for {
		err := check(ctx)
		if err == nil || pause(ctx, 50*time.Millisecond) != nil {
			return err
		}
	}
}

// recover returns once each replica serves a customer whom it has never seen, and every order placed
// until then has been settled.
func (r *chaos) recover(ctx context.Context) error {
	if err := await(ctx, r.serves); err != nil {
		return err
	}
	served := time.Now()
	return await(ctx, func(ctx context.Context) error {
		var pending int
		err := r.query(ctx, `SELECT count(*) FROM orders WHERE status = 'pending' AND created_at < $1`, &pending, served)
		if err == nil && pending > 0 {
			err = fmt.Errorf("%d orders are still pending", pending)
		}
		return err
	})
}

func (r *chaos) serves(ctx context.Context) error {
	tokens, err := r.stack.MintSessions(ctx, 1)
	if err != nil {
		return err
	}
	for replica, client := range r.customers.replicas {
		if a := r.customers.buy(ctx, replica, tokens[0], r.customers.keys.Add(1)); a.status != http.StatusCreated {
			return fmt.Errorf("a checkout is answered %d", a.status)
		}
		if a := r.customers.send(ctx, client.Summary(1).WithToken(tokens[0])); a.status != http.StatusOK {
			return fmt.Errorf("a summary is answered %d", a.status)
		}
	}
	return nil
}

// paymentIsIdle passes when no abandoned call is left that could still charge.
func (r *chaos) paymentIsIdle(ctx context.Context) error {
	metrics, err := scrape.Read(ctx, r.stack.Stack, "payment")
	if working, found := metrics.Lookup("headroom_gate_in_use", "resource", "capacity"); found && working == 0 {
		return nil
	}
	return errors.Join(err, errors.New("payment is still working"))
}

// query connects anew each time, since the server may have restarted.
func (r *chaos) query(ctx context.Context, sql string, into any, args ...any) error {
	return r.stack.WithDatabase(ctx, func(conn *pgx.Conn) error { return conn.QueryRow(ctx, sql, args...).Scan(into) })
}
