package sessions

import (
	"context"
	"crypto/sha256"
	"errors"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Finder returns the session of a token.
type Finder interface {
	Lookup(ctx context.Context, token string) (Session, error)
}

// Cache remembers a bounded number of sessions for a bounded time. It never remembers a failure.
type Cache struct {
	Config Config
	// Load loads a token that is not known, and Renew one that was good when it was last loaded. Anybody
	// can send any number of unknown tokens, so Renew should be a Loader that they cannot crowd out.
	Load, Renew Loader
	// Entries has the sessions, by the hash of their token.
	Entries *lru.Cache[string, entry]
}

type entry struct {
	Session
	loaded time.Time
}

// NewCache returns an empty cache.
func NewCache(c Config, load, renew Loader) (*Cache, error) {
	entries, err := lru.New[string, entry](c.Size)
	return &Cache{Config: c, Load: load, Renew: renew, Entries: entries}, err
}

// key keeps keys small, and tokens out of a heap dump.
func key(token string) string {
	hash := sha256.Sum256([]byte(token))
	return string(hash[:])
}

// Cached returns the session of a token, and whether it is there and can still be trusted.
func (c *Cache) Cached(token string) (Session, bool) {
	e, ok := c.Entries.Get(key(token))
	return e.Session, ok && time.Since(e.loaded) < c.Config.TTL && time.Now().Before(e.ExpiresAt)
}

// Fetch asks auth, under a timeout of its own, and remembers a good answer.
func (c *Cache) Fetch(ctx context.Context, token string) (Session, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Config.LoadTimeout)
	defer cancel()
	load := c.Load
	if c.Entries.Contains(key(token)) {
		load = c.Renew
	}
	asked := time.Now()
	session, err := load(ctx, token)
	switch {
	case err == nil:
		c.Entries.Add(key(token), entry{session, asked})
	case errors.Is(err, ErrBadToken):
		c.Entries.Remove(key(token))
	}
	return session, err
}
