package doctor

import (
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"

	"headroom/loadtest/internal/stack"
)

const (
	// The widest short lab holds 1,000 requests of four descriptors each.
	wantedDescriptors = 8192
	wantedMemory      = 2 << 30
	wantedIdleCores   = 1.5
)

func checkDescriptors() Finding {
	limit, err := stack.DescriptorLimit()
	if err != nil {
		return unknown(err)
	}
	return judgeDescriptors(limit, runtime.GOOS)
}

func judgeDescriptors(limit uint64, goos string) Finding {
	detail := fmt.Sprintf("%d open files for each process", limit)
	if limit >= wantedDescriptors {
		return Finding{Status: OK, Detail: detail}
	}
	command := "sudo prlimit --pid $$ --nofile=65536:65536"
	if goos == "darwin" {
		command = "sudo sysctl -w kern.maxfiles=131072 kern.maxfilesperproc=65536 && sudo launchctl limit maxfiles 65536 131072"
	}
	return Finding{
		Status: Warning,
		Detail: fmt.Sprintf("%s; the widest labs want %d", detail, wantedDescriptors),
		Advice: "Raise the limit with:\n  " + command,
	}
}

func checkPorts() Finding {
	ports := stack.DefaultPorts()
	busy := stack.Unavailable(ports)
	if len(busy) == 0 {
		return Finding{Status: OK, Detail: fmt.Sprintf("all %d default ports are free", len(ports))}
	}
	return Finding{
		Status: Warning,
		Detail: "in use: " + strings.Join(busy, ", "),
		Advice: "Unless that is your own stack, stop what listens there or use: lab up --free-ports\n`lab run` picks free ports by itself.",
	}
}

func checkMemory() Finding {
	memory, err := mem.VirtualMemory()
	if err != nil {
		return unknown(err)
	}
	return judgeMemory(memory.Available)
}

func judgeMemory(available uint64) Finding {
	detail := fmt.Sprintf("%.1f GiB available", float64(available)/(1<<30))
	if available >= wantedMemory {
		return Finding{Status: OK, Detail: detail}
	}
	return Finding{Status: Warning, Detail: detail, Advice: fmt.Sprintf("Close other programs until %d GiB is available.", wantedMemory>>30)}
}

func checkCPU() Finding {
	cores, err := cpu.Percent(500*time.Millisecond, true)
	if err != nil {
		return unknown(err)
	}
	var idle float64
	for _, percent := range cores {
		idle += 1 - percent/100
	}
	return judgeCPU(idle, len(cores))
}

func judgeCPU(idle float64, cores int) Finding {
	detail := fmt.Sprintf("%.1f of %d cores idle", idle, cores)
	if idle >= wantedIdleCores {
		return Finding{Status: OK, Detail: detail}
	}
	return Finding{
		Status: Warning,
		Detail: detail,
		Advice: "Labs want two idle cores, or may end inconclusive. Stop builds, calls and other busy programs; `top` lists them.",
	}
}

func unknown(err error) Finding {
	return Finding{Status: Warning, Detail: "could not be measured: " + err.Error()}
}
