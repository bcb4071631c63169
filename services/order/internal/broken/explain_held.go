// BROKEN ON PURPOSE. Do not copy this file: copy ../explain/explain_released.go.
//
// It looks reasonable because one connection serves the whole request, and no transaction stays open.
// What runs out is the pool: each customer holds a connection for as long as the answer takes.
// The lab streaming shows it.

package broken

import (
	"context"

	"github.com/jackc/pgx/v5"

	"headroom/services/order/internal/explain"
	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
)

// Held is broken on purpose: it keeps its connection to the end, as a session for each request does.
type Held struct {
	DB    dbpool.DB
	Model explain.Model
}

// Explain implements explain.Explainer.
func (e Held) Explain(ctx context.Context, orderID, userID int64, send explain.Send) error {
	return e.DB.Use(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		order, err := store.Find(ctx, conn, orderID, userID)
		if err != nil {
			return err
		}

		text, err := e.Model.Stream(ctx, order, send) // THE FLAW: the connection idles until the last word
		if err != nil {
			return err
		}

		return explain.Save(ctx, conn, order.ID, text)
	})
}
