package outbound

import (
	"net/http"
	"time"

	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

// Config protects a service from one dependency, and the dependency from the service. Only URL is
// required: a zero timeout, or a zero field of an enabled Breaker, takes the default of its setting.
type Config struct {
	URL      string
	Bulkhead gate.Config
	Timeout  time.Duration
	Breaker  BreakerConfig
	Retry    RetryConfig
	// Linger is how long a call goes on, and keeps its permit, after its caller has gone.
	Linger time.Duration
	// IdleTimeout takes the place of Timeout in a stream.
	IdleTimeout time.Duration
	// Headers go with every call. Each is "Name: value", and a | or a new line separates them.
	Headers string
	// Transport, if set, returns the dependency's own transport, as for a client certificate. It may
	// change, wrap or ignore the standard one, which no other dependency shares.
	Transport func(standard *http.Transport) (http.RoundTripper, error)
}

var defaults = envconfig.Defaults(func(c *Config, d envconfig.Declarer) {
	c.Declare(d, "", 0)
	c.DeclareStreams(d)
})

// Gate describes the bulkhead of the dependency with this name.
func Gate(name string) gate.Spec { return gate.Spec{Name: name, Kind: gate.Dependency} }

// Declare declares the settings of a dependency that is never retried.
func (c *Config) Declare(d envconfig.Declarer, url string, permits int) {
	d.Startup().Text(&c.URL, "url", url, checkURL, "Base URL of the dependency. Its query goes with every call.")
	d.Startup().Text(&c.Headers, "headers", "", checkHeaders, `Headers for every call, such as an API key. Write each as "Name: value", with a vertical bar or a new line between them.`)
	d.Int(&c.Bulkhead.Limit, "permits", permits, 0, gate.MaxLimit, "The most calls that may be in progress at the dependency at once. 0 is unlimited.")
	c.Bulkhead.DeclareQueue(d, 75*time.Millisecond)
	d.Duration(&c.Timeout, "timeout", time.Second, time.Millisecond, gate.MaxWait, "Time for one call, from connecting to the end of the body.")
	c.Breaker.declare(d.Under("breaker"))
}

// DeclareReads declares the settings of a dependency that is only read, and so is safe to retry.
func (c *Config) DeclareReads(d envconfig.Declarer, url string, permits int) {
	c.Declare(d, url, permits)
	c.Retry.Declare(d)
	d.Duration(&c.Linger, "linger", time.Second, 0, gate.MaxWait,
		"Longest that a call keeps its permit after its caller has gone, while the dependency works on. 0s hangs up at once, as does a dependency with unlimited permits.")
}

// DeclareStreams declares the further setting of a dependency that is called with Client.Stream.
func (c *Config) DeclareStreams(d envconfig.Declarer) {
	d.Duration(&c.IdleTimeout, "idle_timeout", time.Minute, time.Millisecond, gate.MaxWait,
		"Longest that a stream waits for its headers, and then for each further part of its body.")
}

func checkURL(text string) error {
	_, err := parseURL(text)
	return err
}

func checkHeaders(text string) error {
	_, err := parseHeaders(text)
	return err
}
