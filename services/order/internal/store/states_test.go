package store

import (
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"headroom/services/platform/dbpool"
	"headroom/services/platform/seeded"
	"headroom/services/platform/testdb"
)

// Few products, users and keys, and little stock, so that requests collide and sell out.
const (
	received = 12
	price    = 250
)

var (
	skus    = []string{"A", "B", "C"}
	users   = rapid.Int64Range(1, 2)
	keys    = rapid.SampledFrom([]string{"", "k1", "k2", "k3"})
	baskets = rapid.MapOfN(rapid.SampledFrom(skus), rapid.IntRange(1, 4), 1, 2)
	endings = rapid.SampledFrom([]Status{Paid, Declined, Cancelled})
)

func TestAnOrderLeavesPendingOnceAndStockAddsUp(t *testing.T) {
	url := testdb.URL(t)
	require.NoError(t, dbpool.Migrate(t.Context(), "order", dbpool.Config{URL: url}, Migrations))
	db, err := pgxpool.New(t.Context(), url)
	require.NoError(t, err)
	defer db.Close()

	seeded.Check(t, func(t *rapid.T) {
		_, err := db.Exec(t.Context(), `DELETE FROM order_items; DELETE FROM orders; DELETE FROM products`)
		require.NoError(t, err)
		_, err = db.Exec(t.Context(), `INSERT INTO products SELECT unnest($1::text[]), $2, $3, $3`, skus, price, received)
		require.NoError(t, err)
		m := &model{db: db}
		t.Repeat(map[string]func(*rapid.T){
			"order": m.order, "repeat": m.repeat, "settle": m.settle, "claim": m.claim, "read": m.read, "": m.check,
		})
	})
}

// model is what the database should hold.
type model struct {
	db     *pgxpool.Pool
	orders []*placed
}

type placed struct {
	id, user int64
	key      string
	basket   map[string]int
	status   Status
	claimed  bool
}

func (m *model) stock(sku string) int {
	left := received
	for _, o := range m.orders {
		if o.status == Pending || o.status == Paid {
			left -= o.basket[sku]
		}
	}
	return left
}

func (m *model) pick(t *rapid.T) *placed {
	if len(m.orders) == 0 {
		t.Skip("there is no order yet") // rapid draws another action
	}
	return m.orders[rapid.IntRange(0, len(m.orders)-1).Draw(t, "order")]
}

func (m *model) order(t *rapid.T) {
	m.reserve(t, users.Draw(t, "user"), keys.Draw(t, "key"), baskets.Draw(t, "basket"))
}

// repeat sends an earlier request again, as its own user or as the other.
func (m *model) repeat(t *rapid.T) {
	o := m.pick(t)
	m.reserve(t, users.Draw(t, "user"), o.key, o.basket)
}

func (m *model) reserve(t *rapid.T, user int64, key string, basket map[string]int) {
	var lines []Line
	var total int64
	for sku, quantity := range basket {
		lines, total = append(lines, Line{sku, quantity}), total+price*int64(quantity)
	}
	request, err := NewRequest(user, key, lines)
	require.NoError(t, err)
	var order Order
	var fresh bool
	err = pgx.BeginFunc(t.Context(), m.db, func(tx pgx.Tx) (err error) {
		order, fresh, err = Reserve(t.Context(), tx, request)
		return err
	})

	earlier := slices.IndexFunc(m.orders, func(o *placed) bool { return key != "" && o.key == key && o.user == user })
	switch {
	case earlier >= 0 && !maps.Equal(m.orders[earlier].basket, basket):
		require.ErrorIs(t, err, ErrKeyReused)
	case earlier >= 0:
		require.NoError(t, err)
		require.False(t, fresh)
		require.Equal(t, m.orders[earlier].id, order.ID)
		require.Equal(t, m.orders[earlier].status, order.Status, "a repeat shows the order as it now stands")
	case slices.ContainsFunc(lines, func(line Line) bool { return line.Quantity > m.stock(line.SKU) }):
		require.ErrorIs(t, err, ErrOutOfStock)
	default:
		require.NoError(t, err)
		require.True(t, fresh)
		require.Equal(t, total, order.TotalCents)
		m.orders = append(m.orders, &placed{id: order.ID, user: user, key: key, basket: basket, status: Pending})
	}
}

// settle ends an order from one or two sides at once, as a request and the reconciler may.
func (m *model) settle(t *rapid.T) {
	o, wishes := m.pick(t), rapid.SliceOfN(endings, 1, 2).Draw(t, "wishes")
	told := make([]Status, len(wishes))
	group, ctx := errgroup.WithContext(t.Context())
	for i, wish := range wishes {
		group.Go(func() error { return m.settleOnce(ctx, o.id, wish, &told[i]) })
	}
	require.NoError(t, group.Wait())
	if o.status == Pending {
		require.Contains(t, wishes, told[0])
		o.status = told[0]
	}
	require.Equal(t, slices.Repeat([]Status{o.status}, len(wishes)), told)
}

func (m *model) settleOnce(ctx context.Context, id int64, wish Status, told *Status) error {
	return pgx.BeginFunc(ctx, m.db, func(tx pgx.Tx) (err error) {
		*told, err = Settle(ctx, tx, id, wish)
		return err
	})
}

// claim gets each pending order once: one that was reserved with no deadline is overdue at once.
func (m *model) claim(t *rapid.T) {
	overdue, err := ClaimOverdue(t.Context(), m.db, len(m.orders), time.Hour)
	require.NoError(t, err)
	var want, got []int64
	for _, o := range m.orders {
		if o.status == Pending && !o.claimed {
			want, o.claimed = append(want, o.id), true
		}
	}
	for _, o := range overdue {
		got = append(got, o.ID)
	}
	require.ElementsMatch(t, want, got)
}

func (m *model) read(t *rapid.T) {
	o, reader := m.pick(t), rapid.Int64Range(0, 2).Draw(t, "reader")
	order, err := Find(t.Context(), m.db, o.id, reader)
	if reader != o.user {
		require.ErrorIs(t, err, ErrNotFound)
		return
	}
	require.NoError(t, err)
	basket := map[string]int{}
	for _, item := range order.Items {
		basket[item.SKU] = item.Quantity
	}
	require.Equal(t, o.basket, basket)
}

func (m *model) check(t *rapid.T) {
	var statuses map[int64]Status
	var stock map[string]int
	require.NoError(t, m.db.QueryRow(t.Context(),
		`SELECT (SELECT json_object_agg(id, status) FROM orders), json_object_agg(sku, stock) FROM products`).Scan(&statuses, &stock))
	require.Len(t, statuses, len(m.orders))
	for _, o := range m.orders {
		require.Equal(t, o.status, statuses[o.id], "order %d", o.id)
	}
	for _, sku := range skus {
		require.Equal(t, m.stock(sku), stock[sku], "the stock of %s", sku)
	}
}
