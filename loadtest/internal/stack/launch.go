package stack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"headroom/services/labkit/harness/localpg"
	"headroom/services/labkit/harness/procgroup"
	"headroom/services/order"
	"headroom/services/platform/envconfig"
)

// PostgresProcess is the name by which a Running knows its own database server.
const PostgresProcess = "PostgreSQL"

const (
	postgres     = PostgresProcess
	lab          = "lab"
	databaseName = "headroom"

	drainTimeout = 20 * time.Second
)

// Shape is what a stack is made of. The zero value is one process of each service.
type Shape struct {
	// Replicas is the number of order processes, up to spec.MaxReplicas.
	Replicas int
	// MaxConnections, if set, is PostgreSQL's max_connections. It is for scratch stacks.
	MaxConnections int
	// NoSuperuser makes Stack.Database an ordinary role, which the services use too. It is for a scratch stack
	// that runs somebody else's SQL. That SQL can replace a table with a view, so no superuser may read after it.
	NoSuperuser bool
	// Reroute, if set, may change the start-up settings that connect the services, before they start.
	Reroute func(wiring map[string]string) error
}

// A plan is everything in which one kind of stack differs from another.
type plan struct {
	group *procgroup.Group
	// The database is on shared if that is set, and else on a server of the stack's own.
	shared   sharedServer
	cluster  *localpg.Cluster
	programs map[string]string // by service
	// seed is set if order's program does not write the sample products and orders itself.
	seed   bool
	ports  layout
	ledger string
	shape  Shape
	// durable keeps the data, and lets services drain when they are stopped.
	durable  bool
	settings map[string]string
	env      []string
	logs     map[string]io.Writer
}

// launch starts PostgreSQL, then all services at once, and returns when they are ready.
func (p plan) launch(ctx context.Context) (*Running, error) {
	r := newRunning()
	database, err := p.launchDatabase(ctx, r)
	r.Database = database
	if err == nil && (p.shape.MaxConnections > 0 || p.shape.NoSuperuser) {
		database, err = createRole(ctx, database, p.shape.MaxConnections)
	}
	if p.shape.NoSuperuser {
		r.Database = database
	}
	if err == nil && p.seed {
		err = order.SeedSamples(ctx, database)
	}
	if err == nil {
		err = p.launchServices(ctx, r, database)
	}
	if err != nil {
		return nil, errors.Join(err, r.Stop())
	}
	r.Stack = r.Current()
	return r, nil
}

func (p plan) launchDatabase(ctx context.Context, r *Running) (url string, err error) {
	if p.shared.url != "" {
		r.cleanUp = append(r.cleanUp, p.shared.drop)
		return p.shared.create(ctx)
	}
	var server *localpg.Server
	var parameters []string
	if p.shape.MaxConnections > 0 {
		parameters = []string{fmt.Sprintf("--max_connections=%d", p.shape.MaxConnections)}
	}
	r.add(&process{
		name: postgres,
		start: func(ctx context.Context) (*procgroup.Child, error) {
			started, err := p.cluster.Start(ctx, p.ports[postgres], p.logs[postgres], parameters...)
			if err != nil {
				return nil, err
			}
			server = started
			return server.Child, nil
		},
		stop: func(*procgroup.Child) error { return server.Stop() },
	})
	if err := r.Restart(ctx, postgres); err != nil {
		return "", err
	}
	if !p.durable {
		if err := server.DropDatabase(ctx, databaseName); err != nil {
			return "", err
		}
	}
	if err := server.CreateDatabase(ctx, databaseName); err != nil {
		return "", err
	}
	return server.URL(databaseName), server.Exec(ctx, databaseName, "CREATE EXTENSION IF NOT EXISTS pg_stat_statements")
}

func (p plan) launchServices(ctx context.Context, r *Running, database string) error {
	values := p.ports.wiring(database, p.ledger, p.durable)
	maps.Copy(values, p.settings)
	if p.shape.Reroute != nil {
		if err := p.shape.Reroute(values); err != nil {
			return err
		}
	}
	for _, m := range members(p.shape.Replicas) {
		r.add(&process{
			name: m.process, service: m.Name,
			endpoint: Endpoint{URL: p.ports.url(m.process), Admin: p.ports.url(adminOf(m.process))},
			start:    func(ctx context.Context) (*procgroup.Child, error) { return p.startService(ctx, m, values) },
			stop:     p.stopService,
		})
	}
	starts, ctx := errgroup.WithContext(ctx)
	for _, m := range members(p.shape.Replicas) {
		starts.Go(func() error { return r.Restart(ctx, m.process) })
	}
	return starts.Wait()
}

func (p plan) startService(ctx context.Context, m member, values map[string]string) (*procgroup.Child, error) {
	values = maps.Clone(values)
	values[m.Name+".addr"], values[m.Name+".admin.addr"] = p.ports.addr(m.process), p.ports.addr(adminOf(m.process))
	cmd := exec.Command(p.programs[m.Name], m.Args...)
	// Of two entries with one name, exec keeps the later.
	cmd.Env = append([]string{}, p.env...)
	for name, value := range values {
		if strings.HasPrefix(name, m.Name+".") {
			cmd.Env = append(cmd.Env, envconfig.Variable(name)+"="+value)
		}
	}
	child, err := p.group.Spawn(m.process, cmd, p.logs[m.process])
	if err != nil {
		return nil, err
	}
	if err := awaitReady(ctx, child, p.ports.url(m.process)+"/ready"); err != nil {
		child.Kill()
		return nil, &StartError{m.process, err}
	}
	return child, nil
}

// A StartError says that a service's program ran, and did not become ready.
type StartError struct {
	Service string
	Err     error
}

func (e *StartError) Error() string { return fmt.Sprintf("start %s: %v", e.Service, e.Err) }
func (e *StartError) Unwrap() error { return e.Err }

func (p plan) stopService(child *procgroup.Child) error {
	if p.durable {
		return child.Stop(syscall.SIGTERM, drainTimeout)
	}
	// A broken variant may have half a minute of backlog that nobody wants.
	child.Kill()
	return nil
}
