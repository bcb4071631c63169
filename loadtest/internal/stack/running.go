package stack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"headroom/services/labkit/harness/procgroup"
)

// Running is a stack whose processes are our children. It is safe for concurrent use.
type Running struct {
	// Stack never changes, so its PIDs are those at the start. See Current.
	*Stack
	processes []*process
	died      chan error
	stopped   atomic.Bool
	// cleanUp runs when every process has ended.
	cleanUp []func() error
}

// A process is a service or PostgreSQL, across its restarts.
type process struct {
	name string
	// PostgreSQL has neither of these.
	service  string
	endpoint Endpoint

	start func(context.Context) (*procgroup.Child, error)
	stop  func(*procgroup.Child) error

	// mu is held while the process starts or stops.
	mu sync.Mutex
	// Whoever takes the child out accounts for its end.
	child atomic.Pointer[procgroup.Child]
}

// An exitError is the end of a process that nobody asked for.
type exitError struct {
	error
	name string
}

func newRunning() *Running {
	return &Running{
		Stack: &Stack{Services: map[string]Endpoint{}},
		died:  make(chan error, 64),
	}
}

func (r *Running) add(p *process) { r.processes = append(r.processes, p) }

func (r *Running) find(name string) (*process, error) {
	for _, p := range r.processes {
		if p.name == name {
			return p, nil
		}
	}
	return nil, fmt.Errorf("the stack has no service %q", name)
}

// Current returns the stack with its PIDs as they are now: 0 for a service that is down.
func (r *Running) Current() *Stack {
	now := &Stack{Database: r.Database, Lab: r.Lab, Services: map[string]Endpoint{}, Replicas: map[string][]Endpoint{}}
	for _, p := range r.processes {
		if p.service == "" {
			continue
		}
		endpoint := p.endpoint
		if child := p.child.Load(); child != nil {
			endpoint.PID = child.PID()
		}
		if p.name == p.service {
			now.Services[p.service] = endpoint
		} else {
			now.Replicas[p.service] = append(now.Each(p.service), endpoint)
		}
	}
	if len(now.Replicas) == 0 {
		now.Replicas = nil
	}
	return now
}

// Died reports each process that ends unasked, with the tail of its log.
func (r *Running) Died() <-chan error { return r.died }

// Kill ends a process, such as "auth", "order-2" or "PostgreSQL", with SIGKILL and waits for it.
func (r *Running) Kill(service string) error {
	return r.end(service, func(child *procgroup.Child) error { child.Kill(); return nil })
}

// Terminate sends a service SIGTERM and waits for it. The error says if it did not end cleanly.
func (r *Running) Terminate(service string) error {
	return r.end(service, func(child *procgroup.Child) error { return child.Stop(syscall.SIGTERM, drainTimeout) })
}

// Halt ends a process as Stop would, and waits for it. PostgreSQL shuts down cleanly.
func (r *Running) Halt(service string) error {
	p, err := r.find(service)
	if err != nil {
		return err
	}
	return r.end(service, p.stop)
}

func (r *Running) end(service string, how func(*procgroup.Child) error) error {
	p, err := r.find(service)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if child := p.child.Swap(nil); child != nil {
		return how(child)
	}
	return nil
}

// Restart stops a service if it runs, starts it on the same ports, and returns
// when it is ready. It has its start-up settings again: patches are lost.
func (r *Running) Restart(ctx context.Context, service string) error {
	p, err := r.find(service)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if r.stopped.Load() {
		return fmt.Errorf("start %s: the stack has stopped", service)
	}
	if err := p.stopLocked(); err != nil {
		return err
	}
	child, err := p.start(ctx)
	if err != nil {
		return err
	}
	p.child.Store(child)
	go func() {
		<-child.Done()
		if p.child.CompareAndSwap(child, nil) {
			select {
			case r.died <- exitError{child.ExitError(), p.name}:
			default: // Nobody has read the earlier ones.
			}
		}
	}()
	return nil
}

// Stop ends every process, callers before those they call, and waits for them all.
// Further calls do nothing.
func (r *Running) Stop() error {
	if r.stopped.Swap(true) {
		return nil
	}
	var errs []error
	for _, p := range slices.Backward(r.processes) {
		p.mu.Lock()
		errs = append(errs, p.stopLocked())
		p.mu.Unlock()
	}
	for _, cleanUp := range r.cleanUp {
		errs = append(errs, cleanUp())
	}
	return errors.Join(errs...)
}

func (p *process) stopLocked() error {
	if child := p.child.Swap(nil); child != nil {
		return p.stop(child)
	}
	return nil
}
