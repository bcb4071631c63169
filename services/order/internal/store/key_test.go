package store

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/dbpool"
	"headroom/services/platform/testdb"
)

func newDatabase(t *testing.T) *pgxpool.Pool {
	url := testdb.URL(t)
	require.NoError(t, dbpool.Migrate(t.Context(), "order", dbpool.Config{URL: url}, Migrations))
	testdb.Exec(t, url, `INSERT INTO products VALUES ('SKU-1', 299, 1000000, 1000000), ('SKU-2', 399, 1000000, 1000000)`)
	config, err := pgxpool.ParseConfig(url)
	require.NoError(t, err)
	config.MaxConns = 16
	db, err := pgxpool.NewWithConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return db
}

func place(t *testing.T, db *pgxpool.Pool, key string, lines ...Line) (order Order, fresh bool, _ error) {
	request, err := NewRequest(1, key, lines)
	if err == nil {
		err = pgx.BeginFunc(t.Context(), db, func(tx pgx.Tx) (err error) {
			order, fresh, err = Reserve(t.Context(), tx, request)
			return err
		})
	}
	return order, fresh, err
}

func TestEveryFormOfAKeyFindsItsOrderAndNoOther(t *testing.T) {
	db, long := newDatabase(t), strings.Repeat("k", 255)
	for _, forms := range [][]string{
		{`abc`, `"abc"`, `"abc";v=1;x`},
		{`"ABC";v=1`, `ABC`},
		{`"a\"b\\c"`, `a"b\c`},
		{`"\"abc\""`, `"\"abc\"";v`}, // the quotes are part of this key
		{`"abc`, `"\"abc"`},
		{`abc;v=1`, `"abc;v=1"`},
		{`"a\b"`}, // not an escape, so this is bare text
		{`007`, `"007"`},
		{`7`},
		{`""`, `"";v`},
		{`"` + long + `"`, long},
	} {
		var first int64
		for i, form := range forms {
			order, fresh, err := place(t, db, form, Line{"SKU-1", 1})
			require.NoError(t, err, form)
			require.Equal(t, i == 0, fresh, form)
			if fresh {
				first = order.ID
			}
			assert.Equal(t, first, order.ID, form)
		}
	}
	_, _, err := place(t, db, `"k`+long+`"`, Line{"SKU-1", 1})
	assert.ErrorIs(t, err, ErrInvalid)
}

func TestAKeyThatIsStoredAsItWasSentStillMatches(t *testing.T) {
	db := newDatabase(t)
	ids := map[string]int64{}
	for _, key := range []string{`bare`, `"quoted"`, `both`, `"both"`, `"with";v=1`} {
		order, _, err := place(t, db, "", Line{"SKU-1", 1})
		require.NoError(t, err)
		_, err = db.Exec(t.Context(), `UPDATE orders SET idempotency_key = $2 WHERE id = $1`, order.ID, key)
		require.NoError(t, err)
		ids[key] = order.ID
	}
	for sent, stored := range map[string]string{
		`bare`: `bare`, `"bare"`: `bare`, `quoted`: `"quoted"`, `"quoted"`: `"quoted"`,
		`both`: `both`, `"both"`: `"both"`, `"with";v=1`: `"with";v=1`,
	} {
		order, fresh, err := place(t, db, sent, Line{"SKU-1", 1})
		require.NoError(t, err, sent)
		assert.False(t, fresh, sent)
		assert.Equal(t, ids[stored], order.ID, sent)
		_, _, err = place(t, db, sent, Line{"SKU-1", 2})
		assert.ErrorIs(t, err, ErrKeyReused, sent)
	}
}
