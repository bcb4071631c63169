package stack

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"headroom/services/labkit/harness/localpg"
	"headroom/services/labkit/harness/procgroup"
)

// scratchEnv is all that a scratch service inherits, so that a run depends on
// neither the user's shell nor the machine's size. GORACE matters only to test
// builds, where it turns a data race into a death that Died reports.
var scratchEnv = []string{"GOMAXPROCS=2", "GOMEMLIMIT=1GiB", "GORACE=halt_on_error=1"}

// ScratchOptions configure NewScratch.
type ScratchOptions struct {
	// Programs is the folder of the services' programs; empty means this executable's.
	Programs string
	// Reference runs order-reference as order: the program that lab copy hands out, whose settings cannot be patched.
	Reference bool
	// Substitutes has the path of another program to run for a service, by the service's name.
	Substitutes map[string]string
	// Server, if set, is the URL of a database on a PostgreSQL server to use instead of a private one.
	Server string
	// Database names the scratch database on Server, and is headroom_lab if empty. Only one Scratch at a
	// time may use it.
	Database string
	// Logs has a writer for the output of a process, by its name. Other output is dropped.
	Logs map[string]io.Writer
	// Env has NAME=value entries that every service of every stack gets.
	Env []string
}

// A Scratch starts throwaway stacks, one at a time. They share only the slow
// part, an initialised PostgreSQL data folder.
type Scratch struct {
	programs  map[string]string
	reference bool
	group     *procgroup.Group
	cluster   *localpg.Cluster
	shared    sharedServer
	version   string
	logs      map[string]io.Writer
	env       []string

	mu      sync.Mutex
	current *Running
}

// NewScratch prepares for scratch stacks. Close must follow.
func NewScratch(ctx context.Context, opts ScratchOptions) (*Scratch, error) {
	programs, err := findPrograms(opts.Programs)
	if err != nil {
		return nil, err
	}
	if opts.Reference {
		if programs["order"], err = findProgram(filepath.Dir(programs["order"]), "order-reference"); err != nil {
			return nil, err
		}
	}
	maps.Copy(programs, opts.Substitutes)
	group, err := procgroup.New()
	if err != nil {
		return nil, err
	}
	s := &Scratch{programs: programs, reference: opts.Reference, group: group, logs: opts.Logs, env: opts.Env, shared: sharedServer{opts.Server, cmp.Or(opts.Database, "headroom_lab")}}
	if s.shared.url != "" {
		s.version, err = s.shared.version(ctx)
	} else if s.cluster, err = localpg.Init(ctx, group, localpg.Options{Dir: filepath.Join(group.TempDir(), "postgres"), Scratch: true}); err == nil {
		s.version = s.cluster.Version
	}
	if err != nil {
		return nil, errors.Join(err, group.Close())
	}
	return s, nil
}

// Start runs a stack on free ports, with new processes, an empty database and an
// empty ledger. Settings go by their full names. The stack outlasts ctx.
// Every service also gets the NAME=value entries of env.
func (s *Scratch) Start(ctx context.Context, settings map[string]string, env ...string) (*Running, error) {
	return s.StartShaped(ctx, Shape{}, settings, env...)
}

// StartShaped is Start for a stack of another shape.
func (s *Scratch) StartShaped(ctx context.Context, shape Shape, settings map[string]string, env ...string) (*Running, error) {
	if _, err := byService(settings); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil && !s.current.stopped.Load() {
		return nil, errors.New("the previous scratch stack has not been stopped")
	}
	dir, err := os.MkdirTemp(s.group.TempDir(), "stack-")
	if err != nil {
		return nil, err
	}
	ports, release, err := freeLayout(shape.Replicas)
	if err != nil {
		return nil, err
	}
	running, err := plan{
		group: s.group, cluster: s.cluster, shared: s.shared, programs: s.programs, seed: s.reference, logs: s.logs,
		ports: ports, shape: shape, ledger: filepath.Join(dir, "ledger"), settings: settings, env: slices.Concat(scratchEnv, s.env, env),
	}.launch(ctx)
	if err != nil {
		release()
		return nil, err
	}
	running.cleanUp = append(running.cleanUp, func() error { release(); return nil })
	s.current = running
	return running, nil
}

// Group returns the stacks' process group, for other children that must not outlive us.
func (s *Scratch) Group() *procgroup.Group { return s.group }

// SharesServer reports whether the stacks use a PostgreSQL server that is not theirs to stop.
func (s *Scratch) SharesServer() bool { return s.shared.url != "" }

// PostgresVersion returns the server's version, such as "18.6".
func (s *Scratch) PostgresVersion() string { return s.version }

// Close ends every process and removes all data.
func (s *Scratch) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	if s.current != nil {
		err = s.current.Stop()
	}
	return errors.Join(err, s.group.Close())
}
