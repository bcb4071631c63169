package console

import (
	"context"
	"errors"
	"slices"
	"time"

	"headroom/loadtest/internal/live"
	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/spec"
)

// maxLoadTime ends a load that somebody forgot.
const maxLoadTime = time.Hour

// An ownLoad is the console's own activity: the load from its sliders, or a mystery's.
type ownLoad struct {
	lease *live.Lease
	stop  context.CancelFunc
	done  chan struct{}
	// loads takes the streams to send from now on.
	loads   chan []spec.Stream
	tallies tallies

	// The console's mu guards these.
	rates   map[string]int
	mystery *openMystery
}

// A stoppedLoad is a load that failed: why, and the rates that it had.
type stoppedLoad struct {
	why   string
	rates map[string]int
}

// startLoad acquires the lease. cleanUp runs as the load ends, however it does. The caller holds changing.
func (c *console) startLoad(kind string, cleanUp func() error) (*ownLoad, error) {
	program, _, err := load.FindK6()
	if err != nil {
		return nil, err
	}
	c.stopLoad()
	ctx, stop := context.WithTimeout(c.life, maxLoadTime)
	l := &ownLoad{stop: stop, done: make(chan struct{}), loads: make(chan []spec.Stream), rates: map[string]int{}}
	cleaned := make(chan struct{})
	l.lease, err = live.Acquire(ctx, c.Dir, kind, func(live.Command) error {
		c.keeper.forget() // the command is a reset
		stop()
		<-cleaned
		return nil
	})
	if err != nil {
		stop()
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.load, c.stopped = l, stoppedLoad{}

	go func() {
		defer close(l.done)
		err := c.keepSending(ctx, l, load.Driver{Program: program, Group: c.group})
		stop()
		// The keeper reports a service that missed the clean-up.
		if failure := cleanUp(); !errors.As(failure, new(silentError)) {
			err = errors.Join(err, failure)
		}
		close(cleaned)
		err = errors.Join(err, l.lease.Release())

		c.mu.Lock()
		defer c.mu.Unlock()
		if c.load = nil; err != nil {
			c.stopped = stoppedLoad{whyStopped(err), l.rates}
		}
	}()
	return l, nil
}

// keepSending replaces k6 at each new load, since k6 cannot change the rate of a running one.
func (c *console) keepSending(ctx context.Context, l *ownLoad, driver load.Driver) error {
	end := func() {}
	defer func() { end() }()
	failed := make(chan error, 1)
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-failed:
			return err
		case streams := <-l.loads:
			end()
			sending, cancel := context.WithCancel(ctx)
			ended := make(chan struct{})
			end = func() { cancel(); <-ended }
			go func() {
				defer close(ended)
				if err := c.send(sending, l, driver, streams); sending.Err() == nil {
					select {
					case failed <- err:
					default:
					}
				}
			}()
		}
	}
}

func (c *console) send(ctx context.Context, l *ownLoad, driver load.Driver, streams []spec.Stream) error {
	streams = slices.Clone(streams)
	for i := range streams {
		streams[i].Until = maxLoadTime
	}
	return l.lease.Metrics.Send(ctx, driver, c.Stack, load.Load{
		Streams: streams, Duration: maxLoadTime,
		OnSample: l.tallies.add,
	})
}

func (l *ownLoad) replace(streams []spec.Stream) error {
	select {
	case l.loads <- streams:
		return nil
	case <-l.done:
		return errors.New("the load has just ended; try again")
	}
}

// current returns the console's load and its mystery. Either may be nil.
func (c *console) current() (*ownLoad, *openMystery) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.load == nil {
		return nil, nil
	}
	return c.load, c.load.mystery
}

func (c *console) stopLoad() {
	if l, _ := c.current(); l != nil {
		l.stop()
		<-l.done
	}
}
