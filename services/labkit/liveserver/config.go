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

// Gates lists the gates that every Server has.
var Gates = []gate.Spec{connectionsGate, WorkersGate}

// Config is httpserver.Config with the limits of a servlet container. A zero limit leaves things as they are.
type Config struct {
	httpserver.Config
	Telemetry telemetry.Config

	LogEveryRepeat   bool
	IgnoreDisconnect bool
	Connections      int
	Backlog          int
	MaxThreads       int
	Workers          gate.Config
}

// Declare declares the settings of a service whose default public port is port.
func (c *Config) Declare(d envconfig.Declarer, port int) {
	c.Config.Declare(d, port)
	c.Telemetry.Declare(d)
	d.Startup().Bool(&c.LogEveryRepeat, "log.every_repeat", false, "Write every repeat of a warning or an error, and not a count of them.")
	d.Bool(&c.IgnoreDisconnect, "request.ignore_disconnect", false, "Go on with a request whose client has left, as a servlet does.")
	d.Int(&c.MaxThreads, "runtime.max_threads", 10_000, 100, gate.MaxLimit, "OS threads at which Go ends the process. A value under the present count waits for a restart.")
	d.Int(&c.Backlog, "connections.backlog", 4096, 1, 65_535, "Connections that the kernel queues until they are accepted. The system may cap it.")
	d.Int(&c.Connections, "connections.limit", 0, 0, gate.MaxLimit, "Most open client connections; more wait in the listen backlog. 0 is unlimited.")
	d.Int(&c.Workers.Limit, "workers.limit", 0, 0, gate.MaxLimit, "Most requests handled at once, a model of Tomcat's thread pool. 0 is a goroutine for each request.")
	c.Workers.DeclareQueue(d.Under("workers"), 250*time.Millisecond)
}
