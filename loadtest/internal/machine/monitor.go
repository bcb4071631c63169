// Package machine tells whether the machine disturbed a measurement. A Monitor records the CPU time of other
// programs and this program's stalls, and Judge says what they mean for one window. A lab's verdict, an
// exercise's grade and a mystery's check all ask Judge.
package machine

import (
	"context"
	"math"
	"slices"
	"time"

	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/result"
)

const (
	readEvery = 500 * time.Millisecond
	// readTime bounds a reading, in which a neighbour may be slow to answer.
	readTime = 5 * time.Second
)

// A Monitor records the conditions of a measurement, from Start to Stop.
type Monitor struct {
	*Heartbeat
	stop, stopped chan struct{}

	// Until stopped is closed, only the goroutine that reads uses these.
	own      []*counter
	cpu      CPU
	began    time.Time
	readings []result.CPUReading // with times from began
}

// A counter is the CPU time of one part of our own stack.
type counter struct {
	read Neighbour
	last *float64
}

// growth is the time used since the last good reading. One that fails counts as nothing, and so does a restart.
func (c *counter) growth(ctx context.Context) (seconds float64) {
	now, err := c.read(ctx)
	if err != nil {
		return 0
	}
	if c.last != nil {
		seconds = max(0, now-*c.last)
	}
	c.last = &now
	return seconds
}

// Start begins to record. This process, its descendants and the neighbours are ours, and all else is outside.
func Start(ctx context.Context, neighbours ...Neighbour) (*Monitor, error) {
	m := &Monitor{stop: make(chan struct{}), stopped: make(chan struct{}), own: []*counter{{read: new(descendants).seconds}}}
	for _, neighbour := range neighbours {
		m.own = append(m.own, &counter{read: neighbour})
	}
	if err := m.read(ctx); err != nil {
		return nil, err
	}
	m.own = slices.DeleteFunc(m.own, func(c *counter) bool { return c.last == nil }) // one that refuses is not asked again
	m.Heartbeat = StartHeartbeat()
	go func() {
		defer close(m.stopped)
		for ticks, last := time.Tick(readEvery), false; !last; {
			select {
			case <-ticks:
			case <-m.stop:
				last = true
			}
			_ = m.read(ctx) // the next reading covers the time of one that failed
		}
	}()
	return m, nil
}

func (m *Monitor) read(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()
	now, before := time.Now(), m.cpu
	cpu, err := ReadCPU()
	if err != nil {
		return err
	}
	own := 0.0
	for _, c := range m.own {
		own += c.growth(ctx)
	}
	m.cpu = cpu
	if m.readings == nil {
		m.began, m.readings = now, []result.CPUReading{{}}
		return nil
	}
	r := m.readings[len(m.readings)-1]
	elapsed := now.Sub(m.began).Seconds() - r.At
	// The counters are not read at one instant, so Outside can fall. The next reading makes up for that.
	m.readings = append(m.readings, result.CPUReading{
		At:        r.At + elapsed,
		Outside:   r.Outside + elapsed*share(cpu.busy-before.busy-own, cpu.total-before.total),
		Stolen:    r.Stolen + elapsed*cpu.StolenSince(before),
		Throttled: r.Throttled + elapsed*share(cpu.quota.throttled-before.quota.throttled, cpu.quota.periods-before.quota.periods),
	})
	return nil
}

// Stop ends the recording and returns it, with k6's stalls if there were any. Its times count from start.
func (m *Monitor) Stop(start time.Time, k6 ...load.Stall) (c result.Conditions) {
	close(m.stop)
	<-m.stopped
	m.Heartbeat.Stop()
	for _, r := range m.readings {
		c.CPU = append(c.CPU, result.CPUReading{
			At: rounded(r.At + m.began.Sub(start).Seconds()), Outside: rounded(r.Outside), Stolen: rounded(r.Stolen), Throttled: rounded(r.Throttled),
		})
	}
	add := func(program string, stalls []load.Stall) {
		for _, s := range stalls {
			c.Stalls = append(c.Stalls, result.Stall{Program: program, At: rounded(s.From.Sub(start).Seconds()), Seconds: rounded(s.Length.Seconds())})
		}
	}
	add("lab", m.Stalls())
	add("k6", k6)
	return c
}

func rounded(seconds float64) float64 { return math.Round(1000*seconds) / 1000 }
