// Package liveconfig lets the settings that envconfig declares change while a service runs.
package liveconfig

import (
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"headroom/services/platform/envconfig"
)

// Live is the configuration of a running service. Each patch makes a new C, so a reader sees the
// whole of a patch or none of it.
type Live[C any] struct {
	declare      func(*C, envconfig.Declarer)
	declarations []envconfig.Declaration
	initial      *envconfig.Loaded[C]
	current      atomic.Pointer[envconfig.Loaded[C]]

	mu       sync.Mutex // held while watchers run, so that they see patches in order
	changed  map[string]time.Time
	watchers []func(C)
}

// Load reads the settings of a service from environ, which has the form of os.Environ.
// A blank variable counts as unset.
func Load[C any](service string, declare func(*C, envconfig.Declarer), environ []string) (*Live[C], error) {
	loaded, err := envconfig.Load(service, declare, environ)
	if err != nil {
		return nil, err
	}
	return New(declare, loaded), nil
}

// New starts from settings that have been loaded.
func New[C any](declare func(*C, envconfig.Declarer), loaded *envconfig.Loaded[C]) *Live[C] {
	l := &Live[C]{declare: declare, declarations: loaded.Declarations(), initial: loaded, changed: map[string]time.Time{}}
	l.current.Store(loaded)
	return l
}

// Get returns the configuration in force. Do not change it.
func (l *Live[C]) Get() *C { return l.current.Load().Config }

// Watch calls apply now and after each patch. It must not block, and cannot refuse: whatever the
// declarations allow has to work.
func (l *Live[C]) Watch(apply func(C)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.watchers = append(l.watchers, apply)
	apply(*l.Get())
}

// Patch changes all the named settings or, on an error, none. A nil text restores the value that
// the service started with.
func (l *Live[C]) Patch(patch map[string]*string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.current.Load().Parsed
	values := maps.Clone(before)
	for _, name := range slices.Sorted(maps.Keys(patch)) {
		d, err := l.find(name)
		if err != nil {
			return err
		}
		if patch[name] == nil {
			values[name] = l.initial.Parsed[name]
		} else if values[name], err = d.Parse(*patch[name]); err != nil {
			return err
		}
	}
	for name := range patch {
		if values[name] != before[name] {
			l.changed[name] = time.Now()
			slog.Info("setting changed", "setting", name, "from", fmt.Sprint(before[name]), "to", fmt.Sprint(values[name]))
		}
	}
	l.current.Store(envconfig.Build(l.declare, values))
	for _, apply := range l.watchers {
		apply(*l.Get())
	}
	return nil
}

func (l *Live[C]) find(name string) (envconfig.Declaration, error) {
	var valid []string
	for _, d := range l.declarations {
		switch {
		case d.Name == name && d.Startup:
			return d, fmt.Errorf("%s is read at start-up only: set its variable and restart", name)
		case d.Name == name:
			return d, nil
		case !d.Startup:
			valid = append(valid, d.Name)
		}
	}
	return envconfig.Declaration{}, fmt.Errorf("%.60q is not a setting; did you mean %s?", name, envconfig.Nearest(name, valid))
}

// Declarations lists the service's settings.
func (l *Live[C]) Declarations() []envconfig.Declaration { return l.declarations }

// Values returns the live settings, ready for JSON.
func (l *Live[C]) Values() map[string]any {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.current.Load().Values()
}

// Initial returns the live settings as the service started with them, ready for JSON.
func (l *Live[C]) Initial() map[string]any { return l.initial.Values() }

// Changed returns when each patched setting last changed.
func (l *Live[C]) Changed() map[string]time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.changed)
}
