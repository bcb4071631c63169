// Package fanout admits a request once, before it makes several calls at the same time. With
// only a bulkhead for each call, an overloaded service wins some of a request's permits, loses
// another, and throws the finished calls away. Here a request makes all of its calls or none.
//
// Do not use it when a partial answer is useful, or when the number of calls comes from the
// input: it limits requests, and not the calls of one request.
package fanout

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/failsafe-go/failsafe-go/bulkhead"
	"golang.org/x/sync/errgroup"
)

// Admission is shared by all requests that make the same calls.
type Admission struct {
	permits       bulkhead.Bulkhead[any]
	wait, timeout time.Duration
}

// New takes the number of requests that the narrowest dependency can serve at once, the
// longest wait for admission, and the timeout of the calls.
func New(requests uint, wait, timeout time.Duration) *Admission {
	return &Admission{bulkhead.New[any](requests), wait, timeout}
}

// Do runs all the calls and returns the first error, or runs none and returns bulkhead.ErrFull.
// Neither a failed call nor a caller who leaves cancels the rest: their dependencies would work
// on, while the permit let in another request. Each call must return when its context ends.
func (a *Admission) Do(ctx context.Context, calls ...func(context.Context) error) error {
	if err := a.permits.AcquirePermitWithMaxWait(ctx, a.wait); err != nil {
		return err
	}
	defer a.permits.ReleasePermit()
	if err := ctx.Err(); err != nil { // A caller who has left can still be given a permit.
		return err
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), a.timeout)
	defer cancel()
	var group errgroup.Group
	for _, call := range calls {
		group.Go(func() error { return recovering(ctx, call) })
	}
	return group.Wait()
}

// recovering turns a panic into an error. The server's own recovery does not cover a call's goroutine.
func recovering(ctx context.Context, call func(context.Context) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("call panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	return call(ctx)
}
