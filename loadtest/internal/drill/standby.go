package drill

import (
	"context"
	"crypto/tls"

	"github.com/jackc/pgx/v5/pgconn"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/reach"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/standin"
)

// StandBy runs only the stand-ins, undisturbed, until ctx ends. It tells listening of each.
func StandBy(ctx context.Context, d *file.Drill, listening func(name, address string)) error {
	trust, err := reach.Trust()
	if err != nil {
		return err
	}
	_, stop, err := listen(ctx, d, record.StartClock(), trust)
	if err != nil {
		return hidden(d, err)
	}
	defer stop()
	for _, dependency := range d.Dependencies {
		listening(dependency.Name, d.Secrets.Hide(dependency.Listen))
	}
	<-ctx.Done()
	return nil
}

// listen starts a stand-in for each dependency. stop answers every held call, and returns when the ports are free.
func listen(ctx context.Context, d *file.Drill, clock record.Clock, trust *tls.Config) (standIns []*standin.StandIn, stop func(), _ error) {
	ctx, release := context.WithCancel(ctx)
	var closers []func()
	stop = func() {
		release()
		for _, closer := range closers {
			closer()
		}
	}
	for _, dependency := range d.Dependencies {
		s, err := standin.New(ctx, dependency, clock, d.Secrets, trust)
		var closer func()
		if err == nil {
			_, closer, err = s.Listen()
		}
		if err != nil {
			stop()
			return nil, nil, err
		}
		standIns, closers = append(standIns, s), append(closers, closer)
	}
	return standIns, stop, nil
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
