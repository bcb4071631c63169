package stack

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"

	"headroom/loadtest/internal/catalog"
	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/toolpath"
)

// The default ports of the live stack's PostgreSQL and of lab itself.
const (
	DatabasePort = 54329
	LabPort      = 8090
)

// A Port is one that a stack listens on.
type Port struct {
	Number int
	// Use is a process's name, that name followed by " admin", "lab" or "PostgreSQL".
	Use string
}

// DefaultPorts returns the ports of a live stack that was not asked for free ones.
func DefaultPorts() []Port { return portsFor(1) }

// replicaStride is how far above the one before it a replica's default ports lie.
const replicaStride = 100

func portsFor(replicas int) []Port {
	var ports []Port
	for _, m := range members(replicas) {
		offset := m.index * replicaStride
		ports = append(ports, Port{m.Port + offset, m.process}, Port{m.AdminPort + offset, adminOf(m.process)})
	}
	return append(ports, Port{LabPort, lab}, Port{DatabasePort, postgres})
}

// A member is one process of a service.
type member struct {
	catalog.Service
	process string
	index   int
}

// members lists the processes of a stack with this many replicas of order, callers last.
func members(replicas int) (all []member) {
	for _, service := range catalog.Services {
		all = append(all, member{service, service.Name, 0})
		for i := 1; i < replicas && service.Name == "order"; i++ {
			all = append(all, member{service, ReplicaName(service.Name, i), i})
		}
	}
	return all
}

func adminOf(process string) string { return process + " admin" }

// A layout maps each use to its port.
type layout map[string]int

func defaultLayout(replicas int) layout {
	l := layout{}
	for _, port := range portsFor(replicas) {
		l[port.Use] = port.Number
	}
	return l
}

func freeLayout(replicas int) (l layout, release func(), err error) {
	ports := portsFor(replicas)
	reserved, err := freeport.Reserve(len(ports))
	if err != nil {
		return nil, nil, err
	}
	l = layout{}
	for i, port := range ports {
		l[port.Use] = reserved.Ports[i]
	}
	return l, reserved.Release, nil
}

func (l layout) addr(use string) string { return freeport.Addr(l[use]) }
func (l layout) url(use string) string  { return "http://" + l.addr(use) }

// wiring returns the start-up settings that connect the services to each other
// and to their data.
func (l layout) wiring(database, ledger string, durable bool) map[string]string {
	wires := map[string]string{
		"payment.ledger.path": ledger,
		"payment.ledger.sync": strconv.FormatBool(durable),
		// A killed service could not remove a temporary folder of its own.
		"tools.files.path": filepath.Join(filepath.Dir(ledger), "samples"),
	}
	for _, service := range catalog.Services {
		wires[service.Name+".addr"] = l.addr(service.Name)
		wires[service.Name+".admin.addr"] = l.addr(adminOf(service.Name))
		if service.Declares("database.url") {
			wires[service.Name+".database.url"] = database
		}
		for _, other := range catalog.Services {
			if service.Calls(other) {
				wires[service.Name+"."+other.Name+".url"] = l.url(other.Name)
			}
		}
	}
	return wires
}

// findPrograms returns the absolute path of each service's program in dir, or in this executable's
// folder if dir is empty.
func findPrograms(dir string) (_ map[string]string, err error) {
	if dir == "" {
		dir, err = toolpath.OwnDir()
	} else {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, err
	}
	programs := map[string]string{}
	for _, service := range catalog.Services {
		if programs[service.Name], err = findProgram(dir, service.Program); err != nil {
			return nil, err
		}
	}
	return programs, nil
}

func findProgram(dir, name string) (string, error) {
	path, err := exec.LookPath(filepath.Join(dir, name))
	if err != nil {
		return "", fmt.Errorf("the %s program is missing from %s: run `make build`, then use bin/lab", name, dir)
	}
	return path, nil
}

// Programs returns the folder of the services' programs, which is this
// executable's own, or an error that names a missing one.
func Programs() (string, error) {
	programs, err := findPrograms("")
	return filepath.Dir(programs["order"]), err
}
