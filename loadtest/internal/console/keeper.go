package console

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"headroom/loadtest/internal/live"
	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/stack"
)

// A loss is the settings that a service should have and does not.
type loss struct {
	Service string `json:"service"`
	// Restarted is false if the service missed a change because it did not answer.
	Restarted bool `json:"restarted"`
	// Settings is nil while they are a mystery's secret.
	Settings map[string]string `json:"settings"`
}

// A keeper reads the live stack's settings, and notices those that a process has lost. It reads each
// process alone, so that one that hangs hides nothing of the others.
type keeper struct {
	live *stack.Stack

	mu        sync.Mutex
	processes map[string]*process // by admin URL
	owner     string              // the hold or mystery that chose the settings, if any
}

func newKeeper(s *stack.Stack) *keeper { return &keeper{live: s, processes: map[string]*process{}} }

// read is called by one goroutine at a time.
func (k *keeper) read(ctx context.Context) {
	var reads sync.WaitGroup
	for service := range k.live.Services {
		reads.Go(func() {
			admins := k.live.Admins(ctx, service)
			for i, admin := range admins {
				reads.Go(func() { k.readProcess(ctx, service, admin, i == 0) })
			}
			k.mu.Lock()
			defer k.mu.Unlock()
			maps.DeleteFunc(k.processes, func(admin string, p *process) bool { return p.service == service && !slices.Contains(admins, admin) })
		})
	}
	reads.Wait()
}

func (k *keeper) readProcess(ctx context.Context, service, admin string, first bool) {
	alone := stack.Alone(service, admin)
	began := time.Now()
	now, err := alone.Settings(ctx)
	if err != nil {
		return // the last reading stands
	}
	k.mu.Lock()
	p := k.processes[admin]
	if p == nil {
		p = newProcess(service, now)
		k.processes[admin] = p
	}
	same, started := maps.Equal(now, p.has), p.started
	k.mu.Unlock()

	var metrics scrape.Metrics
	if !same {
		if metrics, err = scrape.Read(ctx, alone, service); err != nil {
			return
		}
	}
	if !same || started == nil { // a restart may have brought other values
		if started, err = alone.StartSettings(ctx, service); err != nil {
			return
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	p.first, p.started = first, started
	p.update(began, now, metrics.By("headroom_setting_changed_timestamp_seconds", "setting"))
}

// asked records a change that was sent, and the services that did not answer it.
func (k *keeper) asked(values map[string]string, silent []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, p := range k.processes {
		p.asked(values, !slices.Contains(silent, p.service))
	}
}

// askedToReset is asked for the settings that each process started with.
func (k *keeper) askedToReset(silent []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, p := range k.processes {
		p.asked(p.started, !slices.Contains(silent, p.service))
	}
}

// follow forgets the losses when a hold or a mystery begins or ends, since each brings its own settings.
func (k *keeper) follow(activity *live.Activity) {
	owner := ""
	if activity != nil && (activity.Kind == live.KindHold || activity.Kind == live.KindMystery) {
		owner = activity.URL
	}
	k.mu.Lock()
	changed := owner != k.owner
	k.owner = owner
	k.mu.Unlock()
	if changed {
		k.forget()
	}
}

func (k *keeper) forget() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, p := range k.processes {
		clear(p.lost)
	}
}

// settings has the last that were read of a service that does not answer.
func (k *keeper) settings() map[string]string {
	k.mu.Lock()
	defer k.mu.Unlock()
	all := map[string]string{}
	for _, p := range k.processes {
		if p.first {
			maps.Copy(all, p.has)
			maps.Copy(all, p.accepted)
		}
	}
	return all
}

// started has the settings that the replicas which are shown started with.
func (k *keeper) started() map[string]string {
	k.mu.Lock()
	defer k.mu.Unlock()
	all := map[string]string{}
	for _, p := range k.processes {
		if p.first {
			maps.Copy(all, p.started)
		}
	}
	return all
}

// losses has one entry for each service that has lost anything, by name.
func (k *keeper) losses() []loss {
	k.mu.Lock()
	defer k.mu.Unlock()
	losses := []loss{}
	for _, service := range slices.Sorted(maps.Keys(k.live.Services)) {
		l := loss{Service: service, Settings: map[string]string{}}
		for _, p := range k.processes {
			if p.service == service && len(p.lost) > 0 {
				maps.Copy(l.Settings, p.lost)
				l.Restarted = l.Restarted || p.restarted
			}
		}
		if len(l.Settings) > 0 {
			losses = append(losses, l)
		}
	}
	return losses
}
