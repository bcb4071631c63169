package outbound

import (
	"context"
	"net/http"

	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

// Dependency is a row of a Table. Its URL and its Permits are the defaults of their settings.
type Dependency struct {
	Name, URL string
	Permits   int
	// ReadOnly says that no call changes anything, so a failed one is safe to retry.
	ReadOnly bool
	// Streams adds the setting idle_timeout, for Client.Stream.
	Streams bool
	// Transport is Config.Transport.
	Transport func(standard *http.Transport) (http.RoundTripper, error)
	// Declare, if set, declares further settings under the dependency's name.
	Declare func(*Config, envconfig.Declarer)
}

// Table lists the services that a program calls.
type Table []Dependency

// Declare declares the settings of each row under its name, and returns where their values go.
func (t Table) Declare(d envconfig.Declarer) Configs {
	configs := Configs{}
	for _, row := range t {
		if configs[row.Name] != nil {
			panic("the table of dependencies has two rows for " + row.Name)
		}
		c, d := &Config{Transport: row.Transport}, d.Under(row.Name)
		if row.ReadOnly {
			c.DeclareReads(d, row.URL, row.Permits)
		} else {
			c.Declare(d, row.URL, row.Permits)
		}
		if row.Streams {
			c.DeclareStreams(d)
		}
		if row.Declare != nil {
			row.Declare(c, d)
		}
		configs[row.Name] = c
	}
	return configs
}

// Configs has the settings of each row of a Table.
type Configs map[string]*Config

// Of returns the settings of a dependency.
func (c Configs) Of(name string) Config { return *lookUp(c, name) }

// Clients has a client for each row of a Table.
type Clients map[string]Caller

// NewClients makes the clients. Drain them at shutdown.
func NewClients(configs Configs, gates *gate.Registry) (Clients, error) {
	clients := Clients{}
	for name, c := range configs {
		client, err := New(name, *c, gates)
		if err != nil {
			return nil, err
		}
		clients[name] = client
	}
	return clients, nil
}

// Of returns the client of a dependency.
func (c Clients) Of(name string) Caller { return lookUp(c, name) }

// Drain is Client.Drain for each client.
func (c Clients) Drain(ctx context.Context) {
	for _, client := range c {
		client.Drain(ctx)
	}
}

// lookUp panics at an unknown name. Names come from the code, so that is a bug.
func lookUp[T any](rows map[string]T, name string) T {
	row, ok := rows[name]
	if !ok {
		panic("the table of dependencies has no row for " + name)
	}
	return row
}
