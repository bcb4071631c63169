package machine

import (
	"errors"
	"fmt"

	"github.com/shirou/gopsutil/v4/cpu"
)

// CPU is a reading of the counters of the cores that this process may use.
type CPU struct {
	// These are seconds so far, summed over the cores.
	total, busy, stolen float64
	quota               quota
}

// A quota counts the periods of a container's CPU limit, and those in which it ran out.
type quota struct{ periods, throttled float64 }

// ReadCPU reads the machine's counters.
func ReadCPU() (CPU, error) {
	cores, err := cpu.Times(true)
	if err == nil && len(cores) == 0 {
		err = errors.New("the system reports none")
	}
	if err != nil {
		return CPU{}, fmt.Errorf("reading the machine's CPU time: %w", err)
	}
	c := CPU{quota: readQuota()}
	for _, t := range usable(cores) {
		// Steal is what a hypervisor gave to someone else, and so is as busy, and as foreign, as any.
		busy := t.User + t.Nice + t.System + t.Irq + t.Softirq + t.Steal
		c.total, c.busy, c.stolen = c.total+busy+t.Idle+t.Iowait, c.busy+busy, c.stolen+t.Steal
	}
	return c, nil
}

// StolenSince is the share of the CPU time that a hypervisor gave to other machines.
func (c CPU) StolenSince(before CPU) float64 {
	return share(c.stolen-before.stolen, c.total-before.total)
}

func share(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return part / whole
}
