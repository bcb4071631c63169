package gate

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

// Spec names a gate and its kind.
type Spec struct {
	Name string
	Kind Kind
}
