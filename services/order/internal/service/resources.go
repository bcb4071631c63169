package service

import (
	"headroom/services/order/internal/summary"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
)

// Resources are the scarce things that the shop's parts share, each behind its limit.
type Resources struct {
	DB dbpool.DB
	// Clients has a client for each dependency, and Dependencies the settings that it started with.
	Clients      outbound.Clients
	Dependencies outbound.Configs
	// Summaries admits a summary before any of its calls.
	Summaries gate.Limiter
}

// NewResources puts the limit on summaries beside the database and the clients.
func NewResources(c Config, db dbpool.DB, clients outbound.Clients, dependencies outbound.Configs, gates *gate.Registry) Resources {
	summaries := gate.New(gates.Add(summary.Gate), c.Summary.Admission(dependencies.Of))
	return Resources{DB: db, Clients: clients, Dependencies: dependencies, Summaries: summaries}
}

// Client returns the client of a row in the table of dependencies.
func (r Resources) Client(name string) outbound.Caller { return r.Clients.Of(name) }
