package main

import (
	"context"
	"database/sql"

	"golang.org/x/sync/errgroup"
)

const (
	lastOrder   = "SELECT coalesce(max(id), 0) FROM orders"
	firstOrder  = "SELECT coalesce(min(id), 0) FROM orders"
	insertOrder = "INSERT INTO orders (status) VALUES ($1) RETURNING id"
	setStatus   = "UPDATE orders SET status = $2 WHERE id = $1"
	// There are always ten rows, so that an empty shop makes as many queries as a full one.
	lastTenIDs  = "SELECT (" + lastOrder + ") - n FROM generate_series(0, 9) AS n"
	statusOfOne = "SELECT coalesce((SELECT status FROM orders WHERE id = $1), 'none')"
)

// A querier is the pool, one connection or a transaction.
type querier interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

func (s *shop) health(ctx context.Context) (any, error) {
	if s.healthQueries {
		return "ok", s.db.PingContext(ctx)
	}
	return "ok", nil
}

func (s *shop) last(ctx context.Context) (any, error) {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	var id int64
	err = conn.QueryRowContext(ctx, lastOrder).Scan(&id)
	if err != nil && oneIn(s.leaksOnQuery, &s.queryErrors) {
		return nil, err
	}
	_ = conn.Close() // database/sql has closed a bad one already
	return id, err
}

// lastTen makes one query for the list, and one for each row of it.
func (s *shop) lastTen(ctx context.Context) (any, error) {
	rows, err := s.db.QueryContext(ctx, lastTenIDs)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	statuses := map[int64]string{}
	read := func(id int64) error {
		var status string
		err := s.db.QueryRowContext(ctx, statusOfOne, id).Scan(&status)
		statuses[id] = status
		return err
	}
	var later []int64
	for rows.Next() {
		var id int64
		if err := rows.Scan(&id); err != nil {
			return nil, err
		}
		if !s.nested {
			later = append(later, id)
		} else if err := read(id); err != nil {
			return nil, err
		}
	}
	for _, id := range later {
		if err := read(id); err != nil {
			return nil, err
		}
	}
	return statuses, rows.Err()
}

// lastAndFirst uses two connections at once, but neither waits for the other.
func (s *shop) lastAndFirst(ctx context.Context) (any, error) {
	var last, first int64
	var both errgroup.Group
	both.Go(func() error { return s.db.QueryRowContext(ctx, lastOrder).Scan(&last) })
	both.Go(func() error { return s.db.QueryRowContext(ctx, firstOrder).Scan(&first) })
	err := both.Wait()
	return []int64{last, first}, err
}

func (s *shop) note(ctx context.Context) (any, error) {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }() // it does nothing after a commit
	if _, err := tx.ExecContext(ctx, insertOrder, "note"); err != nil {
		return nil, err
	}
	var audit querier = tx
	if s.nested {
		audit = s.db
	}
	if _, err := audit.ExecContext(ctx, insertOrder, "audit"); err != nil {
		return nil, err
	}
	return "noted", tx.Commit()
}

func (s *shop) visit(ctx context.Context) (_ any, err error) {
	var writer querier = s.db
	if s.oneConnection {
		if writer, err = s.visits(); err != nil {
			return nil, err
		}
	}
	_, err = writer.ExecContext(ctx, insertOrder, "visit")
	return "counted", err
}
