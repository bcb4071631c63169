package store

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoOrderIsPublicWhateverItsIDOrItsUser(t *testing.T) {
	db := newDatabase(t)
	_, err := db.Exec(t.Context(), `INSERT INTO orders (id, user_id, status, total_cents) VALUES (1, 7, 'paid', 299), (2, 0, 'paid', 299);
		INSERT INTO order_items SELECT id, 'SKU-1', 1, 299 FROM orders`)
	require.NoError(t, err)
	for _, id := range []int64{1, 2} {
		_, err = Find(t.Context(), db, id, 0)
		assert.ErrorIs(t, err, ErrNotFound, id)
	}
	_, err = Find(t.Context(), db, 1, 7)
	assert.NoError(t, err)
}
