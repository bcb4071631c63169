package liveserver

import (
	"time"

	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
	"headroom/services/platform/httpserver"
	"headroom/services/platform/telemetry"
)

// WorkersGate limits the requests that are handled at once.
var WorkersGate = gate.Spec{Name: "workers", Kind: gate.Workers}

var connectionsGate = gate.Spec{Name: "connections", Kind: gate.Connections}

// Config is httpserver.Config with the limits of a servlet container. A zero limit leaves things as they are.
type Config struct {
	Addr, AdminAddr, AdminToken string
	HeaderTimeout, KeepAlive    time.Duration
	ShutdownTimeout             time.Duration

	Deadline         time.Duration
	IgnoreDisconnect bool
	Connections      int
	Backlog          int
	MaxThreads       int
	Workers          gate.Config
	Telemetry        telemetry.Config
}

// Declare declares the gates and settings of a service whose default public port is port.
func (c *Config) Declare(d envconfig.Declarer, port int) {
	var base httpserver.Config
	base.Declare(d, port)
	d.Derive(func() {
		c.Addr, c.AdminAddr, c.AdminToken = base.Addr, base.AdminAddr, base.AdminToken
		c.HeaderTimeout, c.KeepAlive, c.ShutdownTimeout = base.HeaderTimeout, base.KeepAlive, base.ShutdownTimeout
		c.Deadline, c.Telemetry = base.Deadline, base.Telemetry
	})
	connectionsGate.Declare(d)
	WorkersGate.Declare(d)
	d.Bool(&c.IgnoreDisconnect, "request.ignore_disconnect", false, "Go on with a request whose client has left, as a servlet does.")
	d.Int(&c.MaxThreads, "runtime.max_threads", 10_000, 100, gate.MaxLimit, "OS threads at which Go ends the process. A value under the present count waits for a restart.")
	d.Int(&c.Backlog, "connections.backlog", 4096, 1, 65_535, "Connections that the kernel queues until they are accepted. The system may cap it.")
	d.Int(&c.Connections, "connections.limit", 0, 0, gate.MaxLimit, "Most open client connections; more wait in the listen backlog. 0 is unlimited.")
	d.Int(&c.Workers.Limit, "workers.limit", 0, 0, gate.MaxLimit, "Most requests handled at once, a model of Tomcat's thread pool. 0 is a goroutine for each request.")
	c.Workers.DeclareQueue(d.Under("workers"), 250*time.Millisecond)
}

func (c Config) base() httpserver.Config {
	return httpserver.Config{
		Addr: c.Addr, AdminAddr: c.AdminAddr, AdminToken: c.AdminToken,
		HeaderTimeout: c.HeaderTimeout, KeepAlive: c.KeepAlive, ShutdownTimeout: c.ShutdownTimeout,
		Deadline: c.Deadline, Telemetry: c.Telemetry,
	}
}
