package stack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"headroom/loadtest/internal/catalog"
	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/localpg"
	"headroom/services/labkit/harness/procgroup"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/telemetry"
)

// LiveOptions configure RunLive.
type LiveOptions struct {
	// Dir holds the database, the ledger, the logs and stack.json.
	Dir string
	// Programs is the folder of the services' programs; empty means this executable's.
	Programs string
	// FreePorts picks unused ports instead of the default ones.
	FreePorts bool
	// Replicas is the number of order processes. 0 is one.
	Replicas int
	// Ready is called once, when every service answers. An error stops the stack.
	Ready func(s *Stack, logDir string) error
	// Notify is told what a person would want to know, such as of restarts.
	// Calls do not overlap.
	Notify func(message string)
	// Monitor, if set, runs while the stack does. An error stops the stack.
	Monitor Monitor
}

// A Monitor serves the live stack's own port until ctx ends.
type Monitor func(ctx context.Context, s *Stack, listener net.Listener) error

// RunLive runs a stack that keeps its data, and restarts any part that dies,
// until ctx ends. It then lets the services drain and stops PostgreSQL cleanly.
func RunLive(ctx context.Context, opts LiveOptions) (err error) {
	p := plan{durable: true, ports: defaultLayout(opts.Replicas), shape: Shape{Replicas: opts.Replicas}, logs: map[string]io.Writer{}}
	if p.programs, err = findPrograms(opts.Programs); err != nil {
		return err
	}
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return err
	}
	lock, err := lockFolder(ctx, dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	logs := filepath.Join(dir, "logs")
	if err := os.MkdirAll(logs, 0o700); err != nil {
		return err
	}

	if opts.FreePorts {
		var release func()
		if p.ports, release, err = freeLayout(opts.Replicas); err != nil {
			return err
		}
		defer release()
	} else if err := awaitPorts(portsFor(opts.Replicas)); err != nil {
		return err
	}
	p.ledger = filepath.Join(dir, "ledger")
	p.env = inherited(p.ports.wiring("", "", true), opts.Notify)
	for _, name := range processNames(opts.Replicas) {
		log := &logFile{path: filepath.Join(logs, strings.ToLower(name)+".log"), limit: logLimit}
		defer log.Close()
		p.logs[name] = log
	}

	if p.group, err = procgroup.New(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.group.Close()) }()
	if p.cluster, err = localpg.Init(ctx, p.group, localpg.Options{Dir: filepath.Join(dir, "postgres")}); err != nil {
		return err
	}
	running, err := p.launch(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, running.Stop()) }()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", p.ports.addr(lab))
	if err != nil {
		return err
	}
	defer listener.Close()
	running.Lab = p.ports.url(lab)
	if err := lock.Write(running.Stack); err != nil {
		return err
	}
	if err := opts.Ready(running.Stack, logs); err != nil {
		return err
	}
	jobs, ctx := errgroup.WithContext(ctx)
	if opts.Monitor != nil {
		jobs.Go(func() error { return opts.Monitor(ctx, running.Stack, listener) })
	}
	(&supervisor{running: running, lock: lock, notify: opts.Notify}).run(ctx)
	return jobs.Wait()
}

func processNames(replicas int) []string {
	names := []string{postgres}
	for _, m := range members(replicas) {
		names = append(names, m.process)
	}
	return names
}

// Unavailable describes each of the ports that cannot be listened on.
func Unavailable(ports []Port) []string {
	var busy []string
	for _, port := range ports {
		if freeport.Check(port.Number) != nil {
			busy = append(busy, fmt.Sprintf("%d (%s)", port.Number, port.Use))
		}
	}
	return busy
}

// awaitPorts allows a stack that was just killed a moment to let go of its ports.
func awaitPorts(ports []Port) error {
	for began := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		busy := Unavailable(ports)
		if len(busy) == 0 {
			return nil
		}
		if time.Since(began) > 600*time.Millisecond {
			return fmt.Errorf("port in use: %s; stop what listens there, or add --free-ports", strings.Join(busy, ", "))
		}
	}
}

// inherited returns the user's variables that are meant for the services.
func inherited(wiring map[string]string, notify func(string)) []string {
	prefixes := []string{"OTEL_", "GOMAXPROCS=", "GOMEMLIMIT=", "GOGC=", "GODEBUG=", "GORACE=", "TZ="}
	for _, service := range catalog.Services {
		prefixes = append(prefixes, envconfig.Variable(service.Name)+"_")
	}
	for name := range wiring {
		if variable := envconfig.Variable(name); os.Getenv(variable) != "" {
			notify(variable + " is ignored: this stack connects its own services")
		}
	}
	if telemetry.Disabled() {
		notify("OTEL_SDK_DISABLED turns the services' metrics off, so the console and 'lab diagnose' will see no gates")
	}
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
}
