package checkout

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/order/internal/store"
)

func TestCheckoutsGoOnWhenColumnsAreWidened(t *testing.T) {
	s := newShop(t)
	s.provider.outcome = "declined" // so that the stock is read and given back too
	first := s.place("before")
	s.place("before")
	require.NoError(t, s.checkout.DB.Use(t.Context(), func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `ALTER TABLE products ALTER price_cents TYPE numeric;
			ALTER TABLE orders ALTER charge_key TYPE text; ALTER TABLE order_items ALTER quantity TYPE bigint`)
		return err
	}))

	assert.Equal(t, first.ID, s.place("before").ID)
	assert.Equal(t, store.Declined, s.place("after").Status)
	assert.Equal(t, 2, s.provider.count("declined"))
	s.assertBooks(books{})
}
