package crm

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"headroom/services/platform/outbound"
)

// Tokens caches the service's one token.
type Tokens interface {
	// Get returns a token that has not expired.
	Get(ctx context.Context) (string, error)
	// Forget drops a token that the CRM refused, unless a newer one has replaced it.
	Forget(value string)
}

// Token is a credential. The zero value has expired.
type Token struct {
	Value string
	// RefreshAt is well before ExpiresAt, which leaves time for a slow or failed refresh.
	RefreshAt, ExpiresAt time.Time
}

func (t Token) fresh() bool  { return time.Now().Before(t.RefreshAt) }
func (t Token) usable() bool { return time.Now().Before(t.ExpiresAt) }

// Fetch gets a new token. It has a timeout of its own.
type Fetch func(context.Context) (Token, error)

// FetchFrom returns a Fetch that asks the CRM, within the client's timeout. Every lookup repeats a fetch
// that failed, so after a Retry-After it fails without asking until that time has passed.
func FetchFrom(remote outbound.Caller) Fetch {
	type pause struct {
		failure outbound.Failure
		until   time.Time
	}
	var last atomic.Pointer[pause]
	ask := askFor(remote)
	return func(ctx context.Context) (Token, error) {
		if p := last.Load(); p != nil && time.Now().Before(p.until) {
			failure := p.failure
			failure.RetryAfter = time.Until(p.until)
			return Token{}, &failure
		}
		token, err := ask(ctx)
		if failure, ok := errors.AsType[*outbound.Failure](err); ok {
			last.Store(&pause{*failure, time.Now().Add(failure.RetryAfter)})
		}
		return token, err
	}
}

func askFor(remote outbound.Caller) Fetch {
	return func(ctx context.Context) (Token, error) {
		ctx, permit, err := remote.Admit(ctx, outbound.Priority{})
		if err != nil {
			return Token{}, err
		}
		defer permit.Release()
		asked := time.Now() // the token's life began no earlier than this
		response, err := permit.Send(ctx, outbound.Request{Method: http.MethodPost, Path: "/token"})
		if err != nil {
			return Token{}, err
		}
		var grant struct {
			Value   string  `json:"access_token"`
			Seconds float64 `json:"expires_in"`
		}
		if err := response.Decode(&grant); err != nil {
			return Token{}, err
		}
		if grant.Value == "" || grant.Seconds <= 0 {
			return Token{}, errors.New("the CRM's grant has no token or no lifetime")
		}
		life := time.Duration(grant.Seconds * float64(time.Second))
		return Token{grant.Value, asked.Add(life / 2), asked.Add(life)}, nil
	}
}
