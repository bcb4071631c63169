package explain

import (
	"context"

	"github.com/jackc/pgx/v5"

	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/gate"
)

// Released holds a connection for the read and for the write, and none in between.
type Released struct {
	DB    dbpool.DB
	Model Model
	// Streams is needed because the pool no longer limits them.
	Streams gate.Limiter
}

// Explain implements Explainer.
func (e Released) Explain(ctx context.Context, orderID, userID int64, send Send) error {
	var order store.Order
	err := e.DB.Use(ctx, func(ctx context.Context, conn *pgx.Conn) (err error) {
		order, err = store.Find(ctx, conn, orderID, userID)
		return err
	})
	if err != nil {
		return err
	}

	ctx, release, err := e.Streams.Acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	text, err := e.Model.Stream(ctx, order, send)
	if err != nil {
		return err
	}

	return e.DB.Use(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		return Save(ctx, conn, order.ID, text)
	})
}
