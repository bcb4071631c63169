package spring

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"headroom/loadtest/internal/relay"
	"headroom/loadtest/internal/stack"
	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/localpg"
	"headroom/services/labkit/harness/procgroup"
)

// A Shop is a program that runs on a scratch PostgreSQL of its own. Nothing listens at PaymentAddr until
// the caller or Drill does.
type Shop struct {
	*procgroup.Child
	// URL is the shop's and Database its PostgreSQL's. PaymentAddr is the host and port that it calls.
	URL, Database, PaymentAddr string

	postgres *localpg.Server
	ports    *freeport.Reservation
	// relay carries the shop's connections, if it was asked for, while no drill does.
	relay *relay.Delaying
}

// A StartError means that the program did not come to listen, though all that it needs was there.
type StartError struct{ error }

func (e StartError) Unwrap() error { return e.error }

// Open starts a PostgreSQL and the program. It fills in the Port, Database and Payment of o. Close must follow.
func (p *Program) Open(ctx context.Context, group *procgroup.Group, o Options) (*Shop, error) {
	ports, err := freeport.Reserve(4)
	if err != nil {
		return nil, err
	}
	s := &Shop{ports: ports, URL: "http://" + freeport.Addr(ports.Ports[0]), PaymentAddr: freeport.Addr(ports.Ports[1])}
	if err := s.startPostgres(ctx, group, ports.Ports[2]); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	o.Port, o.Database, o.Payment = ports.Ports[0], s.Database, "http://"+s.PaymentAddr
	if o.Relay {
		if err := s.openRelay(freeport.Addr(ports.Ports[3])); err != nil {
			return nil, errors.Join(err, s.Close())
		}
		o.Database = strings.Replace(s.Database, freeport.Addr(ports.Ports[2]), s.relay.Addr(), 1)
	}
	if s.Child, err = p.Start(ctx, group, o); err != nil {
		return nil, errors.Join(StartError{err}, s.Close())
	}
	return s, nil
}

func (s *Shop) startPostgres(ctx context.Context, group *procgroup.Group, port int) error {
	dir, err := os.MkdirTemp(group.TempDir(), "postgres-")
	if err == nil {
		err = os.Chmod(dir, 0o711) // under root, PostgreSQL runs as another user
	}
	if err != nil {
		return err
	}
	cluster, err := localpg.Init(ctx, group, localpg.Options{Dir: filepath.Join(dir, "postgres"), Scratch: true})
	if errors.Is(err, localpg.ErrNotInstalled) {
		return fmt.Errorf("%w. %s", err, stack.PostgresAdvice())
	} else if err != nil {
		return err
	}
	if s.postgres, err = cluster.Start(ctx, port, nil); err != nil {
		return err
	}
	s.Database = s.postgres.URL("shop")
	return s.postgres.CreateDatabase(ctx, "shop")
}

func (s *Shop) openRelay(address string) (err error) {
	s.relay, err = relay.Listen(address, freeport.Addr(s.ports.Ports[2]))
	return err
}

// Close ends the program and its PostgreSQL. Their files go with the group.
func (s *Shop) Close() error {
	defer s.ports.Release()
	if s.Child != nil {
		s.Kill()
	}
	if s.relay != nil {
		s.relay.Close()
	}
	if s.postgres != nil {
		return s.postgres.Stop()
	}
	return nil
}
