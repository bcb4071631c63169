// Package slowfs is a fault for labs: it makes a folder behave like a slow disk or network share,
// which serves a few operations at once and queues the rest. It uses no CPU to do so.
package slowfs

import (
	"context"
	"io/fs"
	"sync/atomic"
	"time"

	"headroom/services/labkit/livegate"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

// Config is how slow the storage is. The zero value is no fault.
type Config struct {
	Latency time.Duration
	Slots   int
}

// Declare declares the settings.
func (c *Config) Declare(d envconfig.Declarer) {
	d.Duration(&c.Latency, "latency", 0, 0, 10*time.Second, "Injected time to open a file or folder.")
	d.Int(&c.Slots, "slots", 0, 0, gate.MaxLimit, "Opens that the storage serves at once; the rest queue. 0 is unlimited.")
}

// Device is the capacity that all the folders it wraps share.
type Device struct {
	slots   *livegate.Gate
	latency atomic.Int64
}

// New returns a device whose slots report to meter.
func New(meter *gate.Meter) *Device { return &Device{slots: livegate.New(meter)} }

// Configure applies c. Calls must not overlap.
func (d *Device) Configure(c Config) {
	d.slots.Configure(gate.Config{Limit: c.Slots, Wait: gate.MaxWait})
	d.latency.Store(int64(c.Latency))
}

// Wrap puts files on the device. An open leaves the queue when ctx ends, but one that has its slot
// runs to the end, as a system call does.
func (d *Device) Wrap(ctx context.Context, files fs.FS) fs.FS {
	return opener(func(name string) (fs.File, error) {
		_, release, err := d.slots.Acquire(ctx)
		if err != nil {
			return nil, err
		}
		defer release()
		time.Sleep(time.Duration(d.latency.Load()))
		return files.Open(name)
	})
}

type opener func(name string) (fs.File, error)

func (open opener) Open(name string) (fs.File, error) { return open(name) }
