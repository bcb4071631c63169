// Package receipt stamps an order with a digest that a slow device computes, as a hardware security
// module would. What matters here is how the wait for the device is made.
package receipt

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"headroom/services/order/internal/store"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

// Config says how the device is called.
type Config struct {
	Mode              string
	Threads, Carriers gate.Config
}

// Declare declares the settings.
func (c *Config) Declare(d envconfig.Declarer) {
	d.Choice(&c.Mode, "mode", []string{"native", "parked", "pinned"},
		"How a receipt waits for its device. native blocks an OS thread, parked does not, and pinned is a model of Java's carriers.")
	d.Int(&c.Threads.Limit, "threads", 64, 0, gate.MaxLimit, "Most native calls at once, and so the most threads that they take. 0 is unlimited.")
	c.Threads.DeclareQueue(d, 75*time.Millisecond)
	d.Int(&c.Carriers.Limit, "carriers", 2, 1, gate.MaxLimit, "Carrier threads in the pinned model.")
	c.Carriers.Wait = gate.MaxWait
}

// Device is a call that returns when the device is ready.
type Device interface {
	Await(ctx context.Context) error
}

// Receipt is an order and the SHA-256 of its JSON.
type Receipt struct {
	Order  store.Order `json:"order"`
	Digest string      `json:"digest"`
}

// Stamp makes the receipt of an order.
func Stamp(ctx context.Context, device Device, order store.Order) (Receipt, error) {
	encoded, err := json.Marshal(order)
	if err != nil {
		return Receipt{}, err
	}
	if err := device.Await(ctx); err != nil {
		return Receipt{}, err
	}
	digest := sha256.Sum256(encoded)
	return Receipt{order, hex.EncodeToString(digest[:])}, nil
}

// Parked is a device with a driver in Go, whose wait parks the goroutine and needs no thread.
type Parked struct{ Latency func() time.Duration }

// Await implements Device.
func (p Parked) Await(ctx context.Context) error {
	select {
	case <-time.After(p.Latency()):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
