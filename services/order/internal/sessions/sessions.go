// Package sessions says whose a token is, asking the auth service as seldom as is safe.
package sessions

import (
	"context"
	"errors"
	"net/http"
	"time"

	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
)

// ErrBadToken is auth's answer that a token is no good.
var ErrBadToken = errors.New("the token is unknown, expired or logged out")

// Session is what auth knows of a token.
type Session struct {
	UserID    int64     `json:"user_id"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Config bounds the cache.
type Config struct {
	Size             int
	TTL, LoadTimeout time.Duration
}

// Declare declares the settings.
func (c *Config) Declare(d envconfig.Declarer) {
	d.Int(&c.Size, "size", 10_000, 1, 1_000_000, "Most sessions cached. The least recently used goes first.")
	d.Duration(&c.TTL, "ttl", 5*time.Second, 0, time.Hour, "Time for which a session is trusted, and so the longest that a logged-out token still works.")
	d.Duration(&c.LoadTimeout, "load_timeout", 1500*time.Millisecond, time.Millisecond, 10*time.Minute, "Time to ask auth about a token, retries included.")
}

// Loader fetches the session of a token.
type Loader func(ctx context.Context, token string) (Session, error)

// FromAuth returns a Loader that asks the auth service.
func FromAuth(auth outbound.Caller) Loader { return fromAuth(auth, outbound.Priority{}) }

// AheadOfOthers is FromAuth for calls that other calls must not crowd out. They wait for a permit for as
// long as their context allows.
func AheadOfOthers(auth outbound.Caller) Loader {
	return fromAuth(auth, outbound.Priority{
		Bulkhead:   gate.Priority{UseReserved: true, SkipQueueLimit: true, MinWait: gate.MaxWait},
		OwnBreaker: true,
	})
}

func fromAuth(auth outbound.Caller, priority outbound.Priority) Loader {
	return func(ctx context.Context, token string) (session Session, err error) {
		response, err := auth.Do(ctx, priority, outbound.Request{
			Method: http.MethodGet, Path: "/api/sessions/current",
			Header: http.Header{"Authorization": {"Bearer " + token}},
		})
		if err != nil {
			return session, err
		}
		if response.Status == http.StatusUnauthorized {
			return session, ErrBadToken
		}
		err = response.Decode(&session)
		return session, err
	}
}
