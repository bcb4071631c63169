package accounts

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrBadToken is the answer to any token that has no live session.
var ErrBadToken = errors.New("the token is unknown, expired or logged out")

// batchSize keeps each bulk statement well inside the statement timeout.
const batchSize = 5000

var demoAccounts = []string{"demo1", "demo2", "demo3", "demo4", "demo5", "demo6", "demo7", "demo8", "demo9"}

// Session is a logged-in user.
type Session struct {
	UserID    int64     `json:"user_id"`
	User      string    `json:"user"`
	ExpiresAt time.Time `json:"expires_at"`
}

// A token has 128 random bits, so unlike a password it needs no salt and no slow hash.
func hashToken(token string) []byte {
	hash := sha256.Sum256([]byte(token))
	return hash[:]
}

// Find returns the session of a token. Here and in LogOut the expiry is not in the WHERE clause, where it
// would let PostgreSQL choose the index of expiry times and read every live session.
func (s *Service) Find(ctx context.Context, token string) (session Session, err error) {
	var live bool
	err = s.DB.Use(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, `SELECT user_id, (SELECT name FROM users WHERE id = user_id), expires_at, expires_at > now()
			FROM sessions WHERE token_hash = $1`, planAfresh, hashToken(token)).Scan(&session.UserID, &session.User, &session.ExpiresAt, &live)
	})
	if err := requireLive(live, err); err != nil {
		return Session{}, err
	}
	return session, nil
}

// LogOut ends the session of a token.
func (s *Service) LogOut(ctx context.Context, token string) error {
	var live bool
	err := s.DB.Use(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, `DELETE FROM sessions WHERE token_hash = $1 RETURNING expires_at > now()`, planAfresh, hashToken(token)).Scan(&live)
	})
	return requireLive(live, err)
}

func requireLive(live bool, err error) error {
	if errors.Is(err, pgx.ErrNoRows) || err == nil && !live {
		return ErrBadToken
	}
	return err
}

// Mint issues count tokens without a password, dealt in turn to the demo accounts.
func (s *Service) Mint(ctx context.Context, count int) ([]string, error) {
	var owners []int64
	err := s.byIndex(ctx, func(ctx context.Context, tx pgx.Tx) (err error) {
		rows, _ := tx.Query(ctx, `SELECT ids[1 + n % cardinality(ids)] FROM generate_series(0, $1::int - 1) AS n,
			(SELECT array_agg(id ORDER BY id) AS ids FROM users WHERE name = ANY ($2)) AS demo`, count, demoAccounts) // CollectRows returns the error
		owners, err = pgx.CollectRows(rows, pgx.RowTo[int64])
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.issue(ctx, owners)
}

// issue makes a session for each of owners. One whose token nobody was given does no harm.
func (s *Service) issue(ctx context.Context, owners []int64) (tokens []string, err error) {
	err = s.byIndex(ctx, func(ctx context.Context, tx pgx.Tx) error {
		for batch := range slices.Chunk(owners, batchSize) {
			hashes := make([][]byte, len(batch))
			for i := range batch {
				token := rand.Text()
				tokens, hashes[i] = append(tokens, token), hashToken(token)
			}
			if _, err := tx.Exec(ctx, `INSERT INTO sessions (token_hash, user_id, expires_at)
				SELECT unnest($1::bytea[]), unnest($2::bigint[]), now() + $3`, hashes, batch, s.TTL()); err != nil {
				return err
			}
		}
		return nil
	})
	return tokens, err
}
