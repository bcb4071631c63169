// Package parts is the tool database_lookup. It takes an id and never SQL, since a model can be
// talked into writing any statement.
package parts

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"headroom/services/platform/dbpool"
	"headroom/services/platform/problem"
)

const queryCanceled = "57014" // SQLSTATE of a statement timeout

// Migrations makes and fills the sample table.
//
//go:embed migrations
var Migrations embed.FS

// Query names a part.
type Query struct {
	ID int64 `json:"id" jsonschema:"the part's id; the samples are 1 to 1000"`
}

// Part is a row of the sample table.
type Part struct {
	ID     int64  `json:"id"`
	Name   string `json:"name"`
	OnHand int    `json:"on_hand"`
}

// Store reads the sample table.
type Store struct{ DB dbpool.DB }

// Lookup returns a part.
func (s Store) Lookup(ctx context.Context, q Query) (Part, error) {
	var part Part
	err := s.DB.IdempotentTx(ctx, func(ctx context.Context, tx pgx.Tx) error {
		if err := restrict(ctx, tx); err != nil {
			return err
		}
		return tx.QueryRow(ctx, `SELECT id, name, on_hand FROM sample_parts WHERE id = $1`, q.ID).Scan(&part.ID, &part.Name, &part.OnHand)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return Part{}, problem.New(http.StatusNotFound, "there is no part %d", q.ID)
	}
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == queryCanceled {
		return Part{}, context.DeadlineExceeded
	}
	return part, err
}

// restrict has PostgreSQL itself refuse writes, and end the statement just before the deadline. At the
// deadline the pool would end it, at the cost of the connection. It also rules out reading the whole
// table: a plan that was made while the table was small would be kept after it had grown.
func restrict(ctx context.Context, tx pgx.Tx) error {
	var timeout *string // NULL keeps the pool's own
	if at, ok := ctx.Deadline(); ok {
		timeout = new(strconv.FormatInt(max(time.Until(at).Milliseconds()*19/20, 1), 10))
	}
	_, err := tx.Exec(ctx, `SELECT set_config('transaction_read_only', 'on', true), set_config('enable_seqscan', 'off', true),
		set_config('statement_timeout', coalesce($1, current_setting('statement_timeout')), true)`, timeout)
	if err != nil {
		return fmt.Errorf("restrict the transaction: %w", err)
	}
	return nil
}
