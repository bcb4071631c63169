package diagnose

import (
	"cmp"

	"headroom/loadtest/internal/result"
	"headroom/services/platform/gate"
)

// kind is what a diagnosis reasons from, so that a gate's name is free to change.
func kind(g result.ObservedGate) gate.Kind {
	return cmp.Or(gate.Kind(g.Kind), savedKinds[g.Resource])
}

// savedKinds is for results and services that report no kinds. The names are those that they were
// released with, so a new or renamed gate needs no change here.
var savedKinds = map[string]gate.Kind{
	"connections": gate.Connections, "workers": gate.Workers, "executor": gate.Executor,
	"db": gate.Pool, "sessions": gate.Lock, "outbound": gate.Shared, "shared": gate.Shared,
	"cpu": gate.CPU, "native": gate.Threads, "carriers": gate.Threads, "storage": gate.Storage, "capacity": gate.Capacity,
	"auth": gate.Dependency, "payment": gate.Dependency, "inventory": gate.Dependency, "shipping": gate.Dependency, "loyalty": gate.Dependency, "crm": gate.Dependency,
	"summary": gate.Admission, "token": gate.Admission,
	"database_lookup": gate.Admission, "file_scan": gate.Admission, "crm_lookup": gate.Admission,
}

// guards reports whether g is the bulkhead around calls to a service. Such a gate has the service's name.
func guards(g result.ObservedGate, service string) bool {
	return kind(g) == gate.Dependency && g.Resource == service
}

// These are what a diagnosis calls a resource that it found without looking at a gate. They are never
// matched, and a test holds each to a gate of its kind.
const poolName, cpuName, threadsName = "db", "cpu", "native"
