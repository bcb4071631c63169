// Package accounts keeps users and their sessions in PostgreSQL. It stores passwords and tokens only
// as hashes.
package accounts

import (
	"context"
	"embed"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/crypto/bcrypt"

	"headroom/services/platform/dbpool"
	"headroom/services/platform/gate"
)

// Migrations is the schema.
//
//go:embed migrations/*.sql
var Migrations embed.FS

// ErrBadPassword does not say which of the two was wrong, so that names cannot be probed.
var ErrBadPassword = errors.New("the user or the password is wrong")

// decoyHash is checked when there is no such user, so that the answer takes as long. The outcome is ignored.
const decoyHash = "$2a$10$Liat38.UgzCdX6OEFZo42OMXp5uRzZDenU55x0oFxVX8Hp12GYQIa"

const maxPasswordBytes = 72 // bcrypt reads no further

var namePattern = regexp.MustCompile(`^\PC{1,64}$`)

// Cores is the gate behind which passwords are hashed.
type Cores interface {
	gate.Limiter
	// RefuseIfFull returns the *gate.Rejection that Acquire would, if the queue is full.
	RefuseIfFull() error
}

// Service logs users in and out.
type Service struct {
	DB  dbpool.DB
	CPU Cores
	TTL func() time.Duration
}

// LogIn checks a password and returns a new token.
func (s *Service) LogIn(ctx context.Context, name, password string) (string, error) {
	// bcrypt repeats a password with NULs between, so it cannot tell "demo" from "demo\x00demo".
	if !namePattern.MatchString(name) || len(password) > maxPasswordBytes || strings.ContainsRune(password, 0) {
		return "", ErrBadPassword
	}
	// In a flood nearly every log-in is refused, and it must not first wait for a connection and use it.
	if err := s.CPU.RefuseIfFull(); err != nil {
		return "", err
	}
	var userID int64
	hash := decoyHash
	err := s.DB.Use(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, `SELECT id, password_hash FROM users WHERE name = $1`, planAfresh, name).Scan(&userID, &hash)
	})
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return "", err
	}
	// The connection is back in the pool before the slow part begins.
	matches, err := s.verify(ctx, hash, password)
	if err != nil {
		return "", err
	}
	if !matches || userID == 0 {
		return "", ErrBadPassword
	}
	tokens, err := s.issue(ctx, []int64{userID})
	if err != nil {
		return "", err
	}
	return tokens[0], nil
}

// verify hashes behind the cpu gate. More hashes at once than cores would finish no sooner, and
// every cheap request would queue behind them for the processor.
func (s *Service) verify(ctx context.Context, hash, password string) (bool, error) {
	_, release, err := s.CPU.Acquire(ctx)
	if err != nil {
		return false, err
	}
	defer release()
	return bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil, nil
}
