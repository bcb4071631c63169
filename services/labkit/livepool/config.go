package livepool

import (
	"fmt"
	"time"

	"headroom/services/platform/dbpool"
	"headroom/services/platform/envconfig"
)

// Config is dbpool.Config with the faults and the switches that break a pool.
type Config struct {
	URL               string
	Gate              string
	AcquireTimeout    time.Duration
	QueueLimit        int
	LeakThreshold     time.Duration
	SkipValidation    bool
	InterruptOnCancel bool
	NeverWrites       bool
	// AddedLatency is a fault.
	AddedLatency time.Duration
	Shape
}

// Shape is the part of Config that pgxpool fixes when it builds a pool.
type Shape struct {
	Size, MinIdle            int
	StatementTimeout         time.Duration
	ValidationTimeout        time.Duration
	Lifetime, LifetimeJitter time.Duration
	// ServerIdleTimeout is a fault.
	ServerIdleTimeout time.Duration
}

// Declare declares dbpool's gate and settings, the faults and the switches.
func (c *Config) Declare(d envconfig.Declarer) {
	base := dbpool.Config{Gate: c.Gate}
	base.Declare(d)
	d.Derive(func() {
		c.URL, c.AcquireTimeout, c.QueueLimit, c.LeakThreshold = base.URL, base.AcquireTimeout, base.QueueLimit, base.LeakThreshold
		c.Size, c.MinIdle, c.Lifetime, c.LifetimeJitter = base.Size, base.MinIdle, base.Lifetime, base.LifetimeJitter
		c.StatementTimeout, c.ValidationTimeout = base.StatementTimeout, base.ValidationTimeout
	})
	d.Duration(&c.AddedLatency, "fault.db_latency", 0, 0, 10*time.Second, "Time added to each round trip to PostgreSQL, as if it were far away or slow.")
	d.Duration(&c.ServerIdleTimeout, "fault.db_idle_timeout", 0, 0, time.Hour, "Idle time after which PostgreSQL drops a connection. 0s leaves it to the server.")
	d.Bool(&c.SkipValidation, "pool.skip_validation", false, "Use an idle connection without a ping first. It saves a round trip, and fails the request if the server has dropped it.")
	d.Bool(&c.InterruptOnCancel, "pool.interrupt_on_cancel", false, "Cut a running statement when its caller leaves, as pgx does by itself. It destroys the connection.")
}

func (c Config) base() dbpool.Config {
	base := dbpool.Config{
		URL: c.URL, Gate: c.Gate, AcquireTimeout: c.AcquireTimeout, QueueLimit: c.QueueLimit, LeakThreshold: c.LeakThreshold, NeverWrites: c.NeverWrites,
		Shape: dbpool.Shape{
			Size: c.Size, MinIdle: c.MinIdle, Lifetime: c.Lifetime, LifetimeJitter: c.LifetimeJitter,
			StatementTimeout: c.StatementTimeout, ValidationTimeout: c.ValidationTimeout,
		},
	}
	if c.ServerIdleTimeout > 0 {
		base.SessionOptions = fmt.Sprint("-c idle_session_timeout=", c.ServerIdleTimeout.Milliseconds())
	}
	return base
}
