package localpg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/procgroup"
)

const (
	// startPatience covers crash recovery on a slow disk.
	startPatience = time.Minute
	stopPatience  = 20 * time.Second
	// handoverPatience covers the processes of a killed server, which hold the
	// data for a moment longer.
	handoverPatience = 5 * time.Second
)

var stillHeld = regexp.MustCompile(`lock file .* already exists|shared memory block .* is still in use`)

// A Server is a running PostgreSQL.
type Server struct {
	*procgroup.Child
	port     int
	password string
}

// Start runs a server on a loopback port, and returns once it takes queries.
// Its output goes to log, which may be nil. Parameters, such as --max_connections=100, override ours.
func (c *Cluster) Start(ctx context.Context, port int, log io.Writer, parameters ...string) (*Server, error) {
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	for began := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		child, err := c.group.Spawn("PostgreSQL", c.account.command(c.program("postgres"), append(c.arguments(port), parameters...)...), log)
		if err != nil {
			return nil, err
		}
		server := &Server{Child: child, port: port, password: c.password}
		if err = server.awaitReady(ctx); err == nil {
			return server, nil
		}
		_ = server.Stop()
		if strings.Contains(err.Error(), `could not access file "pg_stat_statements"`) {
			return nil, fmt.Errorf("PostgreSQL in %s lacks pg_stat_statements: install its contrib package", c.Dir)
		}
		if !stillHeld.MatchString(err.Error()) || time.Since(began) > handoverPatience {
			return nil, err
		}
	}
}

func (c *Cluster) arguments(port int) []string {
	args := []string{
		"-D", filepath.Join(c.account.dir, dataName),
		"--port=" + strconv.Itoa(port),
		"--listen_addresses=127.0.0.1",
		"--unix_socket_directories=",
		"--max_connections=300",
		"--shared_preload_libraries=pg_stat_statements",
		"--track_io_timing=on",
	}
	if c.scratch {
		args = append(args, "--fsync=off", "--pg_stat_statements.save=off")
	}
	return args
}

func (s *Server) awaitReady(ctx context.Context) error {
	for {
		// Whatever else may have the port could accept and never answer.
		attempt, cancel := context.WithTimeout(ctx, 2*time.Second)
		err := s.Exec(attempt, "postgres", "SELECT 1")
		cancel()
		if err == nil {
			return nil
		}
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == "28P01" {
			return fmt.Errorf("the server on port %d refuses the saved password: %w", s.port, err)
		}
		select {
		case <-s.Done():
			return s.ExitError()
		case <-ctx.Done():
			return fmt.Errorf("wait for PostgreSQL: %w (last attempt: %w)", context.Cause(ctx), err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// URL returns the superuser's connection string for a database.
func (s *Server) URL(database string) string {
	u := url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(superuser, s.password),
		Host:     freeport.Addr(s.port),
		Path:     "/" + database,
		RawQuery: "sslmode=disable",
	}
	return u.String()
}

// Exec runs one statement in a database, on a connection of its own.
func (s *Server) Exec(ctx context.Context, database, sql string) error {
	conn, err := pgx.Connect(ctx, s.URL(database))
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, sql)
	return errors.Join(err, conn.Close(ctx))
}

// CreateDatabase makes an empty database, unless one of that name exists.
func (s *Server) CreateDatabase(ctx context.Context, name string) error {
	err := s.Exec(ctx, "postgres", "CREATE DATABASE "+pgx.Identifier{name}.Sanitize())
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == "42P04" {
		return nil
	}
	return err
}

// DropDatabase removes a database, if it exists, and ends its sessions.
func (s *Server) DropDatabase(ctx context.Context, name string) error {
	return s.Exec(ctx, "postgres", "DROP DATABASE IF EXISTS "+pgx.Identifier{name}.Sanitize()+" WITH (FORCE)")
}

// Stop ends all sessions, shuts the server down cleanly and waits for it.
func (s *Server) Stop() error { return s.Child.Stop(os.Interrupt, stopPatience) }
