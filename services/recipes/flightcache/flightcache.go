// Package flightcache loads a missing key once for all who ask, and holds no lock while it loads.
//
// Do not use it for a value that must never be stale, or that depends on more than its key. It does
// not limit loads of different keys, or remember errors: put a bulkhead and a breaker in load.
package flightcache

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

// Loader returns a key's value, and must return when its context ends.
type Loader[V any] func(ctx context.Context, key string) (V, error)

// New wraps load, and keeps up to size values for ttl each. When it is full, a new value is
// returned but not kept. Callers share the values, and must not change them.
func New[V any](size int64, ttl, timeout time.Duration, load Loader[V]) Loader[V] {
	c := &cache[V]{size: size, ttl: ttl, timeout: timeout, load: load, values: map[string]V{}}
	return c.get
}

type cache[V any] struct {
	size         int64
	ttl, timeout time.Duration
	load         Loader[V]
	flights      singleflight.Group

	mu     sync.RWMutex // It covers only the map, and never a load.
	values map[string]V
}

func (c *cache[V]) get(ctx context.Context, key string) (value V, err error) {
	if kept, ok := c.cached(key); ok {
		return kept, nil
	}
	flight := c.flights.DoChan(key, func() (any, error) { return c.fill(ctx, key) })
	select {
	case result := <-flight:
		value, _ = result.Val.(V) // This fails only for a nil interface, which is the zero V.
		return value, result.Err
	case <-ctx.Done():
		return value, ctx.Err()
	}
}

// fill works for all the waiting callers, so it does not end when the first of them leaves.
func (c *cache[V]) fill(ctx context.Context, key string) (value V, err error) {
	defer func() {
		if cause := recover(); cause != nil { // Under DoChan, a panic would end the process.
			err = fmt.Errorf("load panicked: %v", cause)
		}
	}()
	if kept, ok := c.cached(key); ok { // Another load may have ended since get looked.
		return kept, nil
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.timeout)
	defer cancel()
	value, err = c.load(ctx, key)
	if err == nil {
		c.keep(key, value)
	}
	return value, err
}

func (c *cache[V]) cached(key string) (V, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	value, ok := c.values[key]
	return value, ok
}

func (c *cache[V]) keep(key string, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if int64(len(c.values)) < c.size {
		c.values[key] = value
		time.AfterFunc(c.ttl, func() { c.forget(key) })
	}
}

func (c *cache[V]) forget(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.values, key)
}
