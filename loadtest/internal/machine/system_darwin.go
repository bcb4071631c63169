package machine

import (
	"github.com/shirou/gopsutil/v4/cpu"
	psutil "github.com/shirou/gopsutil/v4/process"
)

// readProcess leaves reaped at zero, so a process that starts and ends between two readings counts as
// another program. That can excuse a claim, and cannot refute one.
func readProcess(pid int) (process, error) {
	p := psutil.Process{Pid: int32(pid)}
	parent, err := p.Ppid()
	if err != nil {
		return process{}, err
	}
	times, err := p.Times()
	if err != nil {
		return process{}, err
	}
	return process{pid: pid, parent: int(parent), used: times.User + times.System}, nil
}

func usable(cores []cpu.TimesStat) []cpu.TimesStat { return cores }

func readQuota() quota { return quota{} }
