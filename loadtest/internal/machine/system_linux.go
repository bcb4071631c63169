package machine

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/cpu"
	"golang.org/x/sys/unix"
)

func readProcess(pid int) (process, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return process{}, err
	}
	return parseStat(string(stat))
}

// usable leaves out the cores that a container or taskset keeps from us. Programs on those take nothing from a run.
func usable(cores []cpu.TimesStat) []cpu.TimesStat {
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil {
		return cores
	}
	return slices.DeleteFunc(cores, func(t cpu.TimesStat) bool {
		n, _ := strconv.Atoi(strings.TrimPrefix(t.CPU, "cpu"))
		return !allowed.IsSet(n)
	})
}

// readQuota reads a container's own control group, of version 2 or 1. With no CPU limit the counts stay at zero.
func readQuota() (q quota) {
	for _, path := range []string{"/sys/fs/cgroup/cpu.stat", "/sys/fs/cgroup/cpu/cpu.stat"} {
		stat, _ := os.ReadFile(path) // a system has one of them at most
		for line := range strings.Lines(string(stat)) {
			_, _ = fmt.Sscanf(line, "nr_periods %g", &q.periods)
			_, _ = fmt.Sscanf(line, "nr_throttled %g", &q.throttled)
		}
	}
	return q
}
