package httpserver

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"time"

	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

// Config is the part of its settings that every service has. Only Addr is required: a zero duration
// takes the default of its setting, and an empty AdminAddr is any free port on loopback.
type Config struct {
	Addr, AdminAddr, AdminToken string
	HeaderTimeout, KeepAlive    time.Duration
	WriteTimeout                time.Duration
	ShutdownTimeout             time.Duration
	Deadline                    time.Duration
}

var defaults = envconfig.Defaults(func(c *Config, d envconfig.Declarer) { c.Declare(d, 0) })

func (c Config) withDefaults() Config {
	c.AdminAddr = cmp.Or(c.AdminAddr, "127.0.0.1:0")
	c.HeaderTimeout = cmp.Or(max(c.HeaderTimeout, 0), defaults.HeaderTimeout)
	c.WriteTimeout = cmp.Or(max(c.WriteTimeout, 0), defaults.WriteTimeout)
	c.KeepAlive = cmp.Or(max(c.KeepAlive, 0), defaults.KeepAlive)
	c.ShutdownTimeout = cmp.Or(max(c.ShutdownTimeout, 0), defaults.ShutdownTimeout)
	c.Deadline = cmp.Or(max(c.Deadline, 0), defaults.Deadline)
	return c
}

// AdminOffset is how far above its public port a service's default admin port lies.
const AdminOffset = 1000

// Declare declares the settings of a service whose default public port is port.
func (c *Config) Declare(d envconfig.Declarer, port int) {
	start := d.Startup()
	start.Text(&c.Addr, "addr", fmt.Sprintf("127.0.0.1:%d", port), checkAddr, "Public address.")
	start.Text(&c.AdminAddr, "admin.addr", fmt.Sprintf("127.0.0.1:%d", port+AdminOffset), checkAddr, "Admin address. Beyond loopback it needs a token.")
	start.Text(&c.AdminToken, "admin.token", "", nil, "Bearer token for everything on the admin port but /metrics.")
	start.Duration(&c.HeaderTimeout, "request.read_timeout", 5*time.Second, time.Millisecond, time.Minute, "Time for a client to send its headers, and again its body.")
	start.Duration(&c.WriteTimeout, "request.write_timeout", 10*time.Second, time.Millisecond, time.Hour, "Time for which a client may take none of its answer before it is dropped.")
	start.Duration(&c.KeepAlive, "connections.keep_alive", 20*time.Second, time.Millisecond, time.Hour, "Time after which an idle connection is closed.")
	start.Duration(&c.ShutdownTimeout, "shutdown.timeout", 8*time.Second, 0, gate.MaxWait, "Time for accepted requests to finish after SIGTERM, unless a route has a longer deadline of its own.")
	d.Derive(func() { c.ShutdownTimeout = max(c.ShutdownTimeout, time.Nanosecond) }) // 0s was asked for, so it must not become the default

	d.Duration(&c.Deadline, "request.deadline", 2*time.Second, time.Millisecond, gate.MaxWait, "Time for a whole request, waits included. It is passed on to dependencies.")
}

func checkAddr(addr string) error {
	_, port, _ := net.SplitHostPort(addr) // on an error the port is empty
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fmt.Errorf("%.60q is not a host and a port number, such as 127.0.0.1:8080", addr)
	}
	return nil
}

// IsLoopback reports whether an address or a Host header names this machine.
func IsLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname() // a Host header may have no port
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
