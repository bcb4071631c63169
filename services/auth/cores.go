package auth

import (
	"sync/atomic"

	"headroom/services/labkit/livegate"
	"headroom/services/platform/gate"
)

// cores is the cpu gate. It implements accounts.Cores.
type cores struct {
	*livegate.Gate
	meter      *gate.Meter
	queueLimit atomic.Int64
}

func newCores(meter *gate.Meter) *cores { return &cores{Gate: livegate.New(meter), meter: meter} }

func (c *cores) Configure(config gate.Config) {
	c.Gate.Configure(config)
	c.queueLimit.Store(int64(config.QueueLimit))
}

func (c *cores) RefuseIfFull() error {
	if limit := int(c.queueLimit.Load()); limit > 0 && c.Limited() && c.meter.Stats().Waiting >= limit {
		return c.meter.Refuse(gate.QueueFull)
	}
	return nil
}
