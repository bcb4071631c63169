// Package labgate has the kinds of gate that only the labs' services have, and lists a service's gates for lab.
package labgate

import (
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

// The kinds beyond those of package gate, each with what one slot is.
const (
	Connections gate.Kind = "connections" // an open client connection
	Workers     gate.Kind = "workers"     // a request being handled
	Executor    gate.Kind = "executor"    // a thread of a pool to which requests hand work
	Lock        gate.Kind = "lock"        // a mutex
	Shared      gate.Kind = "shared"      // a permit of one limit on unrelated kinds of work
	CPU         gate.Kind = "cpu"         // a core
	Threads     gate.Kind = "threads"     // an OS thread
	Storage     gate.Kind = "storage"     // an operation on a disk
	Capacity    gate.Kind = "capacity"    // a call that a provider is working on
)

// InfoMetric is 1 for each gate that has a kind, with the labels resource and kind.
const InfoMetric = "headroom_gate_info"

// Describe lists the gates of a service without starting it.
func Describe[C any](declare func(*C, envconfig.Declarer)) (specs []gate.Spec) {
	for _, fact := range envconfig.Annotations(declare) {
		if spec, ok := fact.(gate.Spec); ok {
			specs = append(specs, spec)
		}
	}
	return specs
}
