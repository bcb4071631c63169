// Package auth is the log-in service: it checks passwords, and issues, describes and ends sessions.
package auth

import (
	"context"
	"runtime"
	"slices"
	"time"

	"headroom/services/auth/internal/accounts"
	"headroom/services/labkit/liveconfig"
	"headroom/services/labkit/livepool"
	"headroom/services/labkit/liveserver"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

// Port is the default public port.
const Port = 8081

var cpuGate = gate.Spec{Name: "cpu", Kind: gate.CPU}

// Gates lists the service's gates.
func Gates() []gate.Spec {
	return slices.Concat(liveserver.Gates, []gate.Spec{dbpool.Config{}.Gate(), cpuGate})
}

// Config is the service's settings.
type Config struct {
	server     liveserver.Config
	pool       livepool.Config
	sessionTTL time.Duration
	cpuBounded bool
	cpu        gate.Config
}

// Declare declares the settings.
func (c *Config) Declare(d envconfig.Declarer) {
	c.server.Declare(d, Port)
	c.pool.Declare(d)
	d.Duration(&c.sessionTTL, "session.ttl", 12*time.Hour, time.Millisecond, 30*24*time.Hour, "Lifetime of a new token.")
	d.Bool(&c.cpuBounded, "cpu.bounded", true, "Hash at most one password a core at a time.")
	d.Duration(&c.cpu.Wait, "cpu.wait", time.Second, 0, gate.MaxWait, "How long a log-in may wait for a core before it gets a 503. 0s means no waiting.")
	// Two cores hash about 30 passwords in that second, so a longer queue would only hold memory.
	d.Int(&c.cpu.QueueLimit, "cpu.queue_limit", 64, 0, gate.MaxLimit,
		"The most log-ins that may wait for a core. Each holds a connection and its memory. Allow about 30 for each core. 0 is unlimited.")
}

// Run migrates the database and serves until ctx ends.
func Run(ctx context.Context, live *liveconfig.Live[Config]) error {
	c := live.Get()
	srv, err := liveserver.New(ctx, "auth", c.server, live)
	if err != nil {
		return err
	}
	if err := dbpool.Migrate(ctx, "auth", c.pool.Config, accounts.Migrations); err != nil {
		return err
	}
	db, err := livepool.New("auth", c.pool, srv.Gates)
	if err != nil {
		return err
	}
	defer db.Close()
	srv.Ready = db.Ready

	cpu := newCores(srv.Gates.Add(cpuGate))
	service := &accounts.Service{DB: db, CPU: cpu, TTL: func() time.Duration { return live.Get().sessionTTL }}
	live.Watch(func(c Config) {
		srv.Configure(c.server)
		db.Configure(c.pool)
		if c.cpuBounded {
			c.cpu.Limit = runtime.GOMAXPROCS(0)
		}
		cpu.Configure(c.cpu)
	})
	routes{service}.register(srv)
	return srv.Run(ctx, service.Sweep)
}
