// Package machine measures what can disturb a run: other programs' use of the CPU, and stalls.
package machine

import (
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
)

// StolenShare is the share of the CPU time that a hypervisor must take to spoil a measurement. Stolen
// time delays the stack even while another core is idle.
const StolenShare = 0.10

// CPU is a reading of how much CPU time has been used so far, in seconds over all cores.
type CPU struct{ total, busy, stolen, own float64 }

// ReadCPU reads the machine's counters and ours. A child's time is ours only once it has been
// waited for, so two readings must enclose the whole life of every child between them.
func ReadCPU() (CPU, error) {
	times, err := cpu.Times(false)
	if err == nil && len(times) == 0 {
		err = errors.New("the system reports none")
	}
	if err != nil {
		return CPU{}, fmt.Errorf("reading the machine's CPU time: %w", err)
	}
	t := times[0]
	// Steal is what a hypervisor gave to someone else, and so is as busy, and as foreign, as any.
	c := CPU{busy: t.User + t.Nice + t.System + t.Irq + t.Softirq + t.Steal, stolen: t.Steal}
	c.total = c.busy + t.Idle + t.Iowait
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if err := syscall.Getrusage(who, &usage); err != nil {
			return CPU{}, fmt.Errorf("reading our own CPU time: %w", err)
		}
		c.own += time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
	}
	return c, nil
}

// Since returns the shares of the machine, from 0 to 1, that were used in all, used by other programs,
// and stolen. Each includes the next.
func (c CPU) Since(before CPU) (busy, outside, stolen float64) {
	total := c.total - before.total
	if total <= 0 {
		return 0, 0, 0
	}
	busy = (c.busy - before.busy) / total
	return busy, max(0, busy-(c.own-before.own)/total), (c.stolen - before.stolen) / total
}
