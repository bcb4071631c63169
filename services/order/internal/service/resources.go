package service

import (
	"context"

	"headroom/services/order/internal/summary"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
)

// Resources are the scarce things that the shop's parts share, each behind its limit.
type Resources struct {
	DB dbpool.DB
	// Clients has one client for each of Dependencies, in that order.
	Clients []outbound.Caller
	// Summaries admits a summary before any of its calls.
	Summaries gate.Limiter
}

// NewResources puts a client for each dependency, and the limit on summaries, beside the database.
func NewResources(c Config, db dbpool.DB, gates *gate.Registry) (Resources, error) {
	r := Resources{DB: db, Summaries: gate.New(gates.Add(summary.Gate), c.Summary.Admission(c.Dependency))}
	for _, name := range Dependencies() {
		client, err := outbound.New(name, c.Dependency(name), gates)
		if err != nil {
			return Resources{}, err
		}
		r.Clients = append(r.Clients, client)
	}
	return r, nil
}

// Client returns the client of a row in the table of dependencies.
func (r Resources) Client(name string) outbound.Caller { return r.Clients[index(name)] }

// Drain waits for the calls that have outlasted their requests, until ctx ends. A late answer to a
// charge is recorded, so close the pool only afterwards.
func (r Resources) Drain(ctx context.Context) {
	for _, client := range r.Clients {
		client.Drain(ctx)
	}
}
