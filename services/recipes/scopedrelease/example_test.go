package scopedrelease_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"headroom/services/recipes/scopedrelease"
)

func Example() {
	ctx := context.Background()
	config, err := pgxpool.ParseConfig(os.Getenv("DATABASE_URL"))
	if err != nil {
		panic(err)
	}
	scopedrelease.ReportLeaks(config, 5*time.Second, slog.Default()) // Longer than your longest transaction.
	db, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		panic(err)
	}
	defer db.Close()

	switch err := scopedrelease.MarkPaid(ctx, db, 1); {
	case errors.Is(err, scopedrelease.ErrNotPending):
		fmt.Println("409")
	case err != nil:
		panic(err)
	default:
		fmt.Println("200")
	}
}
