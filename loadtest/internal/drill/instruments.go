package drill

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"headroom/loadtest/internal/drill/dbrelay"
	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/reach"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/sessions"
	"headroom/loadtest/internal/drill/standin"
)

// databaseConnectWithin is how long the database may take to accept a relayed connection.
const databaseConnectWithin = 5 * time.Second

// database is a sessions.Watcher.
type database interface {
	Read(context.Context) (record.Sample, error)
	Log() record.Database
}

// instruments stand round the service.
type instruments struct {
	standIns []*standin.StandIn
	database database       // nil if the file names none
	relay    *dbrelay.Relay // nil without database_listen
	closers  []func()
}

func openInstruments(ctx context.Context, d *file.Drill, clock record.Clock, trust *tls.Config) (i instruments, err error) {
	ctx, release := context.WithCancel(ctx)
	i.closers = []func(){release}
	defer func() {
		if err != nil {
			i.close()
		}
	}()
	for _, dependency := range d.Dependencies {
		s, err := standin.New(ctx, dependency, clock, d.Secrets, trust)
		if err != nil {
			return i, err
		}
		_, closer, err := s.Listen()
		if err != nil {
			return i, err
		}
		i.standIns, i.closers = append(i.standIns, s), append(i.closers, closer)
	}
	if d.Database == nil {
		return i, nil
	}
	watcher, err := sessions.Watch(ctx, reachable(d.Database, trust), clock, d.Secrets)
	if err != nil {
		return i, explainDatabase(ctx, d.Database, err)
	}
	if i.database, i.closers = watcher, append(i.closers, watcher.Stop); d.Relay == nil {
		return i, nil
	}
	listeners, err := reach.Listen("database_listen", d.Relay.Listen)
	if err != nil {
		return i, fmt.Errorf("database_listen: %w", err)
	}
	network, address := pgconn.NetworkAddress(d.Database.Host, d.Database.Port)
	dial := func(ctx context.Context) (net.Conn, error) {
		return reach.Dialer(databaseConnectWithin)(ctx, network, address)
	}
	i.relay = dbrelay.Serve(listeners, dial, clock, watcher.Room)
	i.closers = append(i.closers, i.relay.Close)
	return i, nil
}

// close answers every held call, and returns when the ports are free.
func (i instruments) close() {
	for _, closer := range i.closers {
		closer()
	}
}

// calls returns those to every stand-in since a time, in order.
func (i instruments) calls(since record.Time) (all []record.Call) {
	for _, s := range i.standIns {
		all = append(all, s.Calls(since)...)
	}
	slices.SortStableFunc(all, func(a, b record.Call) int { return int(a.Arrived - b.Arrived) })
	return all
}

// reachable lets the database be reached as the service is. It keeps the certificates that its URL names.
func reachable(config *pgconn.Config, trust *tls.Config) *pgconn.Config {
	config.LookupFunc = reach.Lookup
	// For verify-ca, pgconn reads the roots from the first TLSConfig and not from a copy.
	if config.TLSConfig != nil && config.TLSConfig.RootCAs == nil {
		config.TLSConfig.RootCAs = trust.RootCAs
	}
	return config
}
