package dbpool

import (
	"cmp"
	"time"

	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

// MaxSize bounds Size.
const MaxSize = 1000

// Config sizes a pool. Only URL is required: a zero size, timeout or lifetime takes the default of its setting.
type Config struct {
	URL string
	// Name is that of the pool's gate in metrics and rejections, "db" if empty.
	Name string
	// NeverWrites is for a service that a read-only database serves as well as any.
	NeverWrites bool
	// MigrationWait is how long Migrate waits for a lock.
	MigrationWait time.Duration

	Size, MinIdle            int
	AcquireTimeout           time.Duration
	QueueLimit               int
	StatementTimeout         time.Duration
	ValidationTimeout        time.Duration
	LeakThreshold            time.Duration
	Lifetime, LifetimeJitter time.Duration
}

var defaults = envconfig.Defaults((*Config).Declare)

func (c Config) withDefaults() Config {
	c.Size = min(positiveOr(c.Size, defaults.Size), MaxSize)
	c.MinIdle = min(max(c.MinIdle, 0), c.Size)
	c.AcquireTimeout = positiveOr(c.AcquireTimeout, defaults.AcquireTimeout)
	c.StatementTimeout = max(positiveOr(c.StatementTimeout, defaults.StatementTimeout), time.Millisecond)
	c.ValidationTimeout = positiveOr(c.ValidationTimeout, defaults.ValidationTimeout)
	c.Lifetime = positiveOr(c.Lifetime, defaults.Lifetime)
	c.MigrationWait = positiveOr(c.MigrationWait, defaults.MigrationWait)
	c.LifetimeJitter = max(c.LifetimeJitter, 0)
	return c
}

func positiveOr[T int | time.Duration](value, fallback T) T { return cmp.Or(max(value, 0), fallback) }

// Gate describes the pool's gate.
func (c Config) Gate() gate.Spec { return gate.Spec{Name: cmp.Or(c.Name, "db"), Kind: gate.Pool} }

// Declare declares the database.* and pool.* settings.
func (c *Config) Declare(d envconfig.Declarer) {
	d.Startup().Text(&c.URL, "database.url", "", checkURL, "PostgreSQL connection URL. Required.")
	d.Startup().Duration(&c.MigrationWait, "database.migration_wait", 30*time.Second, time.Second, 24*time.Hour, "How long the start waits for a locked table, or for another replica's migration, before the service exits.")
	d = d.Under("pool")
	d.Int(&c.Size, "size", 32, 1, MaxSize, "The largest number of database connections in the pool.")
	d.Int(&c.MinIdle, "min_idle", 8, 0, MaxSize, "Idle connections to keep ready, as far as the size allows.")
	d.Duration(&c.AcquireTimeout, "acquire_timeout", 250*time.Millisecond, time.Millisecond, gate.MaxWait, "How long a request may wait for a connection before it gets a 503.")
	d.Int(&c.QueueLimit, "queue_limit", 5000, 0, gate.MaxLimit, "The most requests that may wait for a connection. 0 is unlimited.")
	d.Duration(&c.StatementTimeout, "statement_timeout", 1500*time.Millisecond, time.Millisecond, gate.MaxWait, "Time after which PostgreSQL ends a statement. The connection is kept.")
	d.Duration(&c.ValidationTimeout, "validation_timeout", time.Second, time.Millisecond, time.Minute, "Time for a connection that has been idle for a second to answer a ping.")
	d.Duration(&c.LeakThreshold, "leak_threshold", 5*time.Second, 0, time.Hour, "Hold time at which the holder's stack is logged. 0s turns the reports off.")
	d.Duration(&c.Lifetime, "lifetime", 30*time.Minute, 100*time.Millisecond, 24*time.Hour, "Age at which a connection is replaced.")
	d.Duration(&c.LifetimeJitter, "lifetime_jitter", 3*time.Minute, 0, time.Hour, "Up to this much is added at random to each lifetime, so that connections are not all replaced at once.")
}
