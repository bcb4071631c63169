package machine

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	psutil "github.com/shirou/gopsutil/v4/process"
)

// A process has used so many seconds of CPU time. Its children that have ended used reaped more.
type process struct {
	pid, parent  int
	used, reaped float64
}

// parseStat reads the text of Linux's /proc/PID/stat.
func parseStat(stat string) (process, error) {
	const ticksPerSecond = 100
	pid, _, _ := strings.Cut(stat, " ")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:]) // the name before it may hold anything
	if len(fields) < 15 {
		return process{}, fmt.Errorf("%q is not the status of a process", stat)
	}
	number := func(text string) int { n, _ := strconv.Atoi(text); return n }
	seconds := func(i int) float64 { return float64(number(fields[i])+number(fields[i+1])) / ticksPerSecond }
	return process{pid: number(pid), parent: number(fields[1]), used: seconds(11), reaped: seconds(13)}, nil
}

// An account adds up the CPU time of a family of processes whose members come and go.
type account struct {
	last map[int]process
	// lastSeen is what the members that have ended had used when they were last seen.
	lastSeen float64
	// reapedBefore is what ended before the first reading.
	reapedBefore float64
}

// update takes the living members, with parents read before their children, so that none counts twice.
// It returns a total of which only the growth has a meaning.
func (a *account) update(family []process) (seconds float64) {
	now, reaped := map[int]process{}, 0.0
	for _, p := range family {
		p.used = max(p.used, a.last[p.pid].used) // macOS gives zero for one that is ending
		now[p.pid], seconds, reaped = p, seconds+p.used, reaped+p.reaped
	}
	if a.last == nil {
		a.reapedBefore = reaped
	}
	for pid, p := range a.last {
		if _, alive := now[pid]; !alive {
			a.lastSeen += p.used
		}
	}
	a.last = now
	// Each is a lower bound on the time of those that have ended. Only the first has the children of a parent
	// that was killed, and only the second has those that lived between two readings.
	return seconds + max(a.lastSeen, reaped-a.reapedBefore)
}

// descendants finds this process and all that it started, directly or not: the services, k6, nginx, and
// PostgreSQL with its backends.
type descendants struct {
	account
	// ours has parents before their children. A process stays ours if its parent dies.
	ours []int
	// known spares reading the machine's other processes more than once.
	known map[int]bool
}

func (d *descendants) seconds(ctx context.Context) (float64, error) {
	pids, err := psutil.PidsWithContext(ctx)
	if err != nil {
		return 0, fmt.Errorf("listing the machine's processes: %w", err)
	}
	if d.known == nil {
		d.ours, d.known = []int{os.Getpid()}, map[int]bool{os.Getpid(): true}
	}
	listed, unknown := map[int]bool{}, []int(nil)
	for _, pid := range pids {
		if listed[int(pid)] = true; !d.known[int(pid)] {
			unknown = append(unknown, int(pid))
		}
	}
	family := readProcesses(d.ours)
	children := map[int][]process{}
	for _, p := range readProcesses(unknown) {
		children[p.parent] = append(children[p.parent], p)
	}
	d.ours, d.known = nil, listed
	for i := 0; i < len(family); i++ {
		d.ours, family = append(d.ours, family[i].pid), append(family, children[family[i].pid]...)
	}
	return d.update(family), nil
}

// readProcesses passes over those that have ended, or that we may not read.
func readProcesses(pids []int) (found []process) {
	for _, pid := range pids {
		if p, err := readProcess(pid); err == nil {
			found = append(found, p)
		}
	}
	return found
}
