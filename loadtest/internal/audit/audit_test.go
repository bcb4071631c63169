package audit_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/audit"
	"headroom/loadtest/internal/stack/stacktest"
)

func TestMain(m *testing.M) { os.Exit(stacktest.Main(m)) }

func TestEachKindOfDamageIsCaught(t *testing.T) {
	ctx := t.Context()
	s := stacktest.Start(t, map[string]string{"payment.latency": "0s"})
	tokens, err := s.MintSessions(ctx, 1)
	require.NoError(t, err)
	conn, err := pgx.Connect(ctx, s.Database)
	require.NoError(t, err)
	defer conn.Close(ctx)

	for _, damage := range []struct{ sql, want string }{
		{`UPDATE orders SET status = 'cancelled' WHERE id = %d`, "order %d, which is cancelled"},
		{`WITH items AS (DELETE FROM order_items WHERE order_id = %d) DELETE FROM orders WHERE id = %d`, "order %d, which does not exist"},
		{`UPDATE orders SET total_cents = 1 WHERE id = %d`, "order %d has a total of 1 cents but was charged 299"},
		{`UPDATE order_items SET price_cents = 5 WHERE order_id = %d`, "order %d has a total of 299 cents but its items cost 5"},
		{`INSERT INTO products (sku, price_cents, stock, received) VALUES ('SKU-%d', 299, 9, 10)`, "SKU-%d does not add up"},
		{`UPDATE orders SET status = 'pending', created_at = now() - interval '1 hour' WHERE id = %d`, "order %d is stuck"},
	} {
		id, err := stacktest.Buy(ctx, s.Stack, tokens[0], 1)
		require.NoError(t, err)
		withID := strings.NewReplacer("%d", fmt.Sprint(id))
		violations := func() string {
			report, err := audit.Run(ctx, s.Stack)
			require.NoError(t, err)
			return fmt.Sprint(report.Violations)
		}
		require.NotContains(t, violations(), withID.Replace(damage.want))
		_, err = conn.Exec(ctx, withID.Replace(damage.sql))
		require.NoError(t, err)
		assert.Contains(t, violations(), withID.Replace(damage.want))
	}

	require.NoError(t, s.Patch(ctx, map[string]string{"payment.decline_rate": "1"}))
	_, err = stacktest.Buy(ctx, s.Stack, tokens[0], 1)
	require.ErrorContains(t, err, "402")
	var id int64
	require.NoError(t, conn.QueryRow(ctx, `UPDATE orders SET status = 'paid' WHERE status = 'declined' RETURNING id`).Scan(&id))
	report, err := audit.Run(ctx, s.Stack)
	require.NoError(t, err)
	assert.Contains(t, report.Violations, fmt.Sprintf("order %d is paid but has no charge", id))

	impatient, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	assert.ErrorIs(t, audit.Settle(impatient, s.Stack), context.DeadlineExceeded)
}

func TestAStackUnderLoadRaisesNoFalseAlarm(t *testing.T) {
	const buyers, purchases = 8, 25
	for _, mode := range []string{"split_tx", "one_tx"} {
		t.Run(mode, func(t *testing.T) {
			ctx := t.Context()
			s := stacktest.Start(t, map[string]string{
				"order.checkout.mode": mode, "payment.latency": "5ms", "payment.decline_rate": "0.1",
				"order.request.deadline": "30s", "order.payment.timeout": "30s", "order.pool.acquire_timeout": "30s",
			})
			tokens, err := s.MintSessions(ctx, buyers)
			require.NoError(t, err)

			var load sync.WaitGroup
			defer load.Wait()
			ended := make(chan struct{}, buyers)
			for i, token := range tokens {
				load.Go(func() {
					for range purchases {
						_, _ = stacktest.Buy(ctx, s.Stack, token, 1+i)
					}
					ended <- struct{}{}
				})
			}
			for len(ended) < buyers {
				report, err := audit.Run(ctx, s.Stack)
				require.NoError(t, err)
				require.Empty(t, report.Violations)
			}

			require.NoError(t, audit.Settle(ctx, s.Stack))
			report, err := audit.Run(ctx, s.Stack)
			require.NoError(t, err)
			assert.Empty(t, report.Violations)
			assert.Equal(t, report.Paid, report.Charges)
			assert.Greater(t, report.Paid, buyers*purchases/2)
		})
	}
}
