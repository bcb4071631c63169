// Command goshop is a shop for `lab drill` to examine: net/http, and database/sql with pgx.
// settings.go lists its flaws. Do not copy it: copy the recipes.
package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"log"
	"math"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"golang.org/x/sync/semaphore"
)

type shop struct {
	settings
	db      *sql.DB
	payment *http.Client
	permits *semaphore.Weighted
	// visits is the connection of one_connection.
	visits                     func() (*sql.Conn, error)
	paymentErrors, queryErrors atomic.Int64
}

func main() { log.Fatal(run()) }

func run() error {
	chosen, err := parseSettings(os.Getenv("SETTINGS"))
	if err != nil {
		return err
	}
	config, err := pgx.ParseConfig(os.Getenv("DATABASE_URL"))
	if err != nil {
		return err
	}
	// database/sql also opens connections in the background, where no request's deadline applies.
	config.ConnectTimeout = chosen.deadline
	db := stdlib.OpenDB(*config)
	if chosen.pool > 0 {
		db.SetMaxOpenConns(chosen.pool)
		db.SetMaxIdleConns(chosen.pool)
	}
	db.SetConnMaxIdleTime(chosen.idleFor)

	s := &shop{
		settings: chosen,
		db:       db,
		payment:  &http.Client{Timeout: chosen.timeout, Transport: &http.Transport{MaxIdleConnsPerHost: 20}},
		permits:  semaphore.NewWeighted(math.MaxInt64),
		visits:   sync.OnceValues(func() (*sql.Conn, error) { return db.Conn(context.Background()) }),
	}
	if chosen.limit > 0 {
		s.permits = semaphore.NewWeighted(int64(chosen.limit))
	}
	server := http.Server{Addr: "127.0.0.1:" + os.Getenv("PORT"), Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second}
	return server.ListenAndServe()
}

func (s *shop) routes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("GET /health", s.bounded(s.health))
	mux.Handle("GET /last", s.bounded(s.last))
	mux.Handle("GET /last-ten", s.bounded(s.lastTen))
	mux.Handle("GET /last-and-first", s.bounded(s.lastAndFirst))
	mux.Handle("POST /note", s.bounded(s.note))
	mux.Handle("POST /visit", s.bounded(s.visit))
	mux.Handle("POST /buy", route(s.buy))
	return mux
}

type route func(context.Context) (any, error)

func (answer route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := answer(r.Context())
	switch {
	case errors.Is(err, errFull), errors.Is(err, context.DeadlineExceeded):
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	default:
		_ = json.NewEncoder(w).Encode(body) // the client may have left
	}
}

// bounded gives work on the database its deadline.
func (s *shop) bounded(work route) route {
	if s.deadline == 0 {
		return work
	}
	return func(ctx context.Context) (any, error) {
		ctx, cancel := context.WithTimeout(ctx, s.deadline)
		defer cancel()
		return work(ctx)
	}
}

// oneIn counts an error, and says whether it is the one in n. None is if n is 0.
func oneIn(n int64, count *atomic.Int64) bool { return n > 0 && count.Add(1)%n == 0 }
