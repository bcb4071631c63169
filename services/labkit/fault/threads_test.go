package fault

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/pprof"
	"sync"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"
)

func threads() int { return pprof.Lookup("threadcreate").Count() }

func TestEachBlockedCallTakesAThread(t *testing.T) {
	const calls = 100
	var waiting sync.WaitGroup
	for range calls {
		waiting.Go(func() { _ = BlockThread(2 * time.Second) })
	}
	waiting.Wait()
	require.GreaterOrEqual(t, threads(), calls)
}

// The benchmarks give the figures of the lab "threads". Run them without -race:
//
//	go test ./services/labkit/fault -run '^$' -bench .

// BenchmarkSwitch hands control back and forth. Goroutines that are locked to threads can only do
// that through the kernel.
func BenchmarkSwitch(b *testing.B) {
	for _, kind := range []string{"goroutine", "thread"} {
		b.Run(kind, func(b *testing.B) {
			ping, pong := make(chan struct{}), make(chan struct{})
			defer close(ping)
			go func() {
				defer lockIf(kind == "thread")()
				for range ping {
					pong <- struct{}{}
				}
			}()
			defer lockIf(kind == "thread")()
			for b.Loop() {
				ping <- struct{}{}
				<-pong
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(2*b.N), "ns/switch")
		})
	}
}

func lockIf(lock bool) (unlock func()) {
	if !lock {
		return func() {}
	}
	runtime.LockOSThread()
	return runtime.UnlockOSThread
}

// BenchmarkMemory is the growth in resident memory for each of 2,000 waiters. It leaves out what
// the kernel keeps for a thread.
func BenchmarkMemory(b *testing.B) {
	const waiters = 2000
	self := process.Process{Pid: int32(os.Getpid())}
	resident := func() float64 {
		memory, err := self.MemoryInfo()
		require.NoError(b, err)
		return float64(memory.RSS)
	}
	release := make(chan struct{})
	defer close(release)
	for _, kind := range []string{"goroutine", "thread"} {
		b.Run(kind, func(b *testing.B) {
			before := resident()
			var started sync.WaitGroup
			started.Add(waiters)
			for range waiters {
				go func() {
					lockIf(kind == "thread") // never unlocked, so the thread ends with the goroutine
					started.Done()
					<-release
				}()
			}
			started.Wait()
			grown := resident() - before
			for b.Loop() { // measured once: the loop only stops the harness from calling again
			}
			b.ReportMetric(grown/waiters, "B/waiter")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkExhaustion blocks 10,001 calls in a child process, and logs how that ends.
func BenchmarkExhaustion(b *testing.B) {
	if os.Getenv("EXHAUST_THREADS") != "" {
		for range 10_001 {
			go func() { _ = BlockThread(time.Minute) }()
		}
		time.Sleep(time.Minute)
		return
	}
	for b.Loop() {
		child := exec.Command(os.Args[0], "-test.run=^$", "-test.bench=Exhaustion")
		child.Env = append(os.Environ(), "EXHAUST_THREADS=1")
		output, err := child.CombinedOutput()
		require.Error(b, err)
		b.Logf("%s", regexp.MustCompile(`(?m)^runtime.*: .*`).Find(output))
	}
}
