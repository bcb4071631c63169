package dbpool

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	connectTimeout = 5 * time.Second
	urlAdvice      = "write postgres://user:password@host:5432/name, with any of @ : / ? & % or a space in the password percent-encoded, as %40 for @"
)

var (
	errNoURL = errors.New("is required, such as postgres://user:password@127.0.0.1:5432/shop")

	// strayAt finds an @ after the one that ends the password, or after a / that hides that one.
	strayAt       = regexp.MustCompile(`^postgres(ql)?://[^@/]*[@/][^?]*@`)
	poolParameter = regexp.MustCompile(`\bpool_\w+\s*=`)
	parameterName = regexp.MustCompile(`^[\w.]+$`)
)

// parseURL reads a URL or keyword=value pairs. Its errors quote none of the text, and it refuses a text
// in which part of a password would pass for a host, a database or a parameter, since those are logged.
func parseURL(url string) (*pgxpool.Config, error) {
	if url == "" && os.Getenv("PGHOST") == "" { // pgx would guess a local socket
		return nil, errNoURL
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		cause := "cannot be parsed"
		if invalid, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
			invalid.ConnString = ""
			cause, _, _ = strings.Cut(strings.TrimPrefix(invalid.Error(), "cannot parse ``: "), " (") // the rest quotes the text
		}
		return nil, fmt.Errorf("%s; %s", cause, urlAdvice)
	}
	conn := config.ConnConfig
	misread := strayAt.MatchString(url) || strings.Contains(conn.Host+conn.Database, "://")
	for name, value := range conn.RuntimeParams {
		misread = misread || !parameterName.MatchString(name) || name != "application_name" && name != "options" && strings.Contains(value, "@")
	}
	if misread {
		return nil, errors.New("cannot tell where the password ends; " + urlAdvice)
	}
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, connectTimeout)
	return config, nil
}

func checkURL(url string) error {
	if url == "" {
		return errNoURL
	}
	_, err := parseURL(url)
	return err
}
