// Package observe looks at a stack while it runs. It knows nothing of a lab's settings or claims.
//
//   - Watch observes the whole stack for a few seconds, for a diagnosis. It reads when settings changed,
//     but not their values.
//   - A Probe takes a goroutine dump, an execution trace, the pool's leak reports or PostgreSQL's lock queue.
package observe

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stack"
)

// Samples are few, so that watching disturbs little.
const fewestSamples, sampleEvery = 5, 750 * time.Millisecond

// connectTime outlasts the wait for a server that has no room, and ends the wait for one that is frozen.
const connectTime = 6 * time.Second

// Watch observes a stack for a while, leaving out the gates that nobody used. What does not answer is
// marked as down.
func Watch(ctx context.Context, s *stack.Stack, length time.Duration) (result.Observation, error) {
	start := time.Now()
	connecting, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	conn, err := s.Connect(connecting)
	if err == nil {
		defer conn.Close(ctx)
	} else {
		start = time.Now() // failing may have taken the whole length
	}
	var taken []Sample
	var stacks []result.Stack
	samples := max(fewestSamples, length/sampleEvery+1)
	for n := range samples {
		select {
		case <-ctx.Done():
			return result.Observation{}, context.Cause(ctx)
		case <-time.After(time.Until(start.Add(length * n / (samples - 1)))):
		}
		taken = append(taken, Take(ctx, s, conn))
		if n == samples/2 {
			stacks = ReadStacks(ctx, s)
		}
		if n >= samples/2 && time.Since(start) > length {
			break // a busy service answers slowly
		}
	}
	o := Summarise(taken)
	o.Stacks = stacks
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		o.Postgres = result.ObservedPostgres{Refused: refusal.Message}
	}
	o.Gates = slices.DeleteFunc(o.Gates, func(g result.ObservedGate) bool {
		return g.InUse+g.Waiting+g.Released+g.Rejected == 0 && !g.BreakerOpen
	})
	return o, context.Cause(ctx)
}
