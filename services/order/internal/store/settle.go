package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// stillPending is for a statement that has the order's id. The subquery hides the value from the planner.
// Given status = 'pending', it may think that few orders are, and read them all through their index.
const stillPending = `status = (SELECT 'pending')`

// Settle moves an order out of Pending, and gives its stock back unless it was paid. It is a
// compare-and-set: if somebody else settled the order first it writes nothing. It returns the status
// that now stands.
func Settle(ctx context.Context, tx pgx.Tx, id int64, status Status) (Status, error) {
	updated, err := tx.Exec(ctx, `UPDATE orders SET status = $2, reconcile_at = NULL WHERE id = $1 AND `+stillPending, id, status)
	switch {
	case err != nil:
	case updated.RowsAffected() == 0:
		err = tx.QueryRow(ctx, `SELECT status FROM orders WHERE id = $1`, id).Scan(&status)
	case status != Paid:
		err = restock(ctx, tx, id)
	}
	if err != nil {
		return "", fmt.Errorf("settle order %d: %w", id, err)
	}
	return status, nil
}

// restock updates one product a statement, in the order that Reserve does. One UPDATE of them all
// deadlocks under load, even if a subquery locks its rows in that order.
func restock(ctx context.Context, tx pgx.Tx, id int64) error {
	rows, _ := tx.Query(ctx, `SELECT sku, quantity FROM order_items WHERE order_id = $1 ORDER BY sku COLLATE "C"`, id) // CollectRows returns the error
	lines, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Line])
	if err != nil {
		return err
	}
	var batch pgx.Batch
	for _, line := range lines {
		batch.Queue(`UPDATE products SET stock = stock + $2 WHERE sku = $1`, line.SKU, line.Quantity)
	}
	return tx.SendBatch(ctx, &batch).Close()
}
