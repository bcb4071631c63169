package livepool

import (
	"time"

	"headroom/services/platform/dbpool"
	"headroom/services/platform/envconfig"
)

// Config is dbpool.Config with the faults and the switches that break a pool.
type Config struct {
	dbpool.Config
	AddedLatency, ServerIdleTimeout   time.Duration
	SkipValidation, InterruptOnCancel bool
}

// Declare declares dbpool's settings, the faults and the switches.
func (c *Config) Declare(d envconfig.Declarer) {
	c.Config.Declare(d)
	d.Duration(&c.AddedLatency, "fault.db_latency", 0, 0, 10*time.Second, "Time added to each round trip to PostgreSQL, as if it were far away or slow.")
	d.Duration(&c.ServerIdleTimeout, "fault.db_idle_timeout", 0, 0, time.Hour, "Idle time after which PostgreSQL drops a connection. 0s leaves it to the server.")
	d.Bool(&c.SkipValidation, "pool.skip_validation", false, "Use an idle connection without a ping first. It saves a round trip, and fails the request if the server has dropped it.")
	d.Bool(&c.InterruptOnCancel, "pool.interrupt_on_cancel", false, "Cut a running statement when its caller leaves, as pgx does by itself. It destroys the connection.")
}

// shape is c without the settings that apply to a pgxpool that is already open. A change to the rest needs a new one.
func (c Config) shape() Config {
	c.AcquireTimeout, c.QueueLimit, c.LeakThreshold, c.ValidationTimeout = 0, 0, 0, 0
	c.AddedLatency, c.SkipValidation, c.InterruptOnCancel = 0, false, false
	return c
}
