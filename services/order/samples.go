package order

import (
	"context"
	"embed"
	"io/fs"

	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
)

//go:embed samples/migrations/*.sql
var samples embed.FS

// SeedSamples migrates the database and, if the shop is empty, adds 1,000 made-up products and 100 public
// orders. It does so once, however many callers there are. The reference never calls it.
func SeedSamples(ctx context.Context, databaseURL string) error {
	return migrateAndSeed(ctx, dbpool.Config{URL: databaseURL})
}

// The samples are migrations with a history of their own, which gives them the same lock and the same limits.
func migrateAndSeed(ctx context.Context, c dbpool.Config) error {
	if err := dbpool.Migrate(ctx, "order", c, store.Migrations); err != nil {
		return err
	}
	files, err := fs.Sub(samples, "samples")
	if err != nil {
		return err
	}
	return dbpool.Migrate(ctx, "order_samples", c, files)
}
