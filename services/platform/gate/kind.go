package gate

import "headroom/services/platform/envconfig"

// Kind is what a gate's slots are. It is the kind label of headroom_gate_info.
type Kind string

// The kinds, each with what one slot is.
const (
	Pool        Kind = "pool"        // a database connection
	Dependency  Kind = "dependency"  // a call to the service that the gate is named for
	Admission   Kind = "admission"   // one operation, from start to end
	Shared      Kind = "shared"      // a permit of one limit on unrelated kinds of work
	Connections Kind = "connections" // an open client connection
	Workers     Kind = "workers"     // a request being handled
	Executor    Kind = "executor"    // a thread of a pool to which requests hand work
	Lock        Kind = "lock"        // a mutex
	CPU         Kind = "cpu"         // a core
	Threads     Kind = "threads"     // an OS thread
	Storage     Kind = "storage"     // an operation on a disk
	Capacity    Kind = "capacity"    // a call that a provider is working on
)

// InfoMetric is 1 for each gate, with the labels resource and kind.
const InfoMetric = "headroom_gate_info"

// Spec names a gate and its kind. Declare it with the settings, and make the gate from the same value.
type Spec struct {
	Name string
	Kind Kind
}

// Declare lists the gate among the annotations of the settings.
func (s Spec) Declare(d envconfig.Declarer) { d.Annotate(s) }

// Describe lists the gates of a service without starting it.
func Describe[C any](declare func(*C, envconfig.Declarer)) (specs []Spec) {
	for _, fact := range envconfig.Annotations(declare) {
		if spec, ok := fact.(Spec); ok {
			specs = append(specs, spec)
		}
	}
	return specs
}

// MeterFor is Meter for a resource that reports its kind.
func (r *Registry) MeterFor(s Spec) *Meter {
	r.kinds.Store(s.Name, s.Kind)
	return r.Meter(s.Name)
}

// GateFor is Gate for a resource that reports its kind.
func (r *Registry) GateFor(s Spec) *Gate { return New(r.MeterFor(s)) }
