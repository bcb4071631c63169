package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/stack"
)

// The faults.
const (
	FaultKill            = "kill -9 order"
	FaultTerminate       = "SIGTERM to order"
	FaultRestartPostgres = "restart PostgreSQL"
	FaultRestartAuth     = "restart auth"
	FaultLoseReplies     = "lose payment replies"
	FaultHangPayment     = "hang payment"
	FaultCutConnections  = "cut connections"
	FaultFlipSettings    = "flip settings"
	FaultClientsLeave    = "clients leave"
)

// nonFatal are the faults that end no process, so that a leak has time to show.
var nonFatal = []string{FaultLoseReplies, FaultHangPayment, FaultCutConnections, FaultClientsLeave}

// Schedule returns this many kills, and each other fault this many times, in an order drawn from the seed.
// It leaves out FaultFlipSettings, since the reference's settings cannot change.
func Schedule(seed uint64, kills, others int) []string {
	all := slices.Concat(
		slices.Repeat([]string{FaultKill}, kills),
		slices.Repeat(append([]string{FaultTerminate, FaultRestartPostgres, FaultRestartAuth}, nonFatal...), others))
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}

// faultLength is how long a fault lasts, unless it is the end of a process.
const faultLength = 3 * time.Second

// inject returns the moment from which the stack has to recover: when a process ended, or when a
// lasting fault was lifted. A process is started again at once, as any supervisor would.
func (r *chaos) inject(ctx context.Context, fault string) (time.Time, error) {
	began := time.Now()
	replica := stack.ReplicaName("order", r.random.IntN(replicas))
	var err error
	switch fault {
	case FaultKill:
		return began, errors.Join(r.stack.Kill(replica), r.stack.Restart(ctx, replica))
	case FaultTerminate:
		return began, errors.Join(r.stack.Terminate(replica), r.stack.Restart(ctx, replica))
	case FaultRestartAuth:
		return began, r.stack.Restart(ctx, "auth")
	case FaultRestartPostgres:
		if r.random.IntN(2) == 0 {
			err = r.stack.Kill("PostgreSQL") // a crash, and else a clean stop
		}
		return began, errors.Join(err, r.stack.Restart(ctx, "PostgreSQL"))
	case FaultLoseReplies:
		err = r.with(ctx, map[string]string{"payment.lose_reply_rate": "0.4"}, wait)
	case FaultHangPayment:
		// The calls outlast the hang, and reach the ledger after the reconciler has dealt with their orders.
		err = r.with(ctx, map[string]string{"payment.latency": "8s"}, wait)
	case FaultCutConnections:
		err = r.withSlowDatabase(ctx, func(ctx context.Context) error {
			return repeat(ctx, 300*time.Millisecond, func() error { r.network.cut(); return nil })
		})
	case FaultFlipSettings:
		err = r.with(ctx, r.drawSettings(), r.flipSettings)
	case FaultClientsLeave:
		err = r.withSlowDatabase(ctx, r.leave)
	default:
		err = fmt.Errorf("there is no fault %q", fault)
	}
	return time.Now(), err
}

// withSlowDatabase makes it likely that a statement is under way when something happens.
func (r *chaos) withSlowDatabase(ctx context.Context, fault func(context.Context) error) error {
	database := r.network["order.database.url"]
	database.Delay(5 * time.Millisecond)
	defer database.Delay(0)
	return fault(ctx)
}

// with applies settings while a fault runs, and then their defaults.
func (r *chaos) with(ctx context.Context, settings map[string]string, fault func(context.Context) error) error {
	if err := r.stack.Patch(ctx, settings); err != nil {
		return err
	}
	defaults := map[string]string{}
	for name := range settings {
		defaults[name] = catalog.Defaults()[name]
	}
	return errors.Join(fault(ctx), r.stack.Patch(ctx, defaults))
}

func (r *chaos) drawSettings() map[string]string {
	between := func(low, high int) string { return strconv.Itoa(low + r.random.IntN(high-low+1)) }
	return map[string]string{
		"order.pool.size": between(2, 40), "auth.pool.size": between(2, 40), "order.workers.limit": between(0, 100),
		"order.payment.permits": between(1, 60), "order.inventory.permits": between(1, 60),
		"order.payment.timeout": between(40, 1000) + "ms", "order.request.deadline": between(40, 2000) + "ms",
	}
}

func (r *chaos) flipSettings(ctx context.Context) error {
	return repeat(ctx, 150*time.Millisecond, func() error { return r.stack.Patch(ctx, r.drawSettings()) })
}

// leave sends clients that hang up in mid-request, and counts the connections of order's pools that did not outlive them.
func (r *chaos) leave(ctx context.Context) error {
	before, err := r.steadyConnections(ctx)
	if err != nil {
		return err
	}
	leaving, cancel := context.WithTimeout(ctx, faultLength)
	defer cancel()
	r.customers.visit(leaving, rand.New(rand.NewPCG(r.random.Uint64(), 0)), r.tokens, r.Rate, 60*time.Millisecond)
	var after []int
	err = r.query(ctx, `SELECT array_agg(pid) FROM pg_stat_activity`, &after)
	r.report.LostConnections += len(slices.DeleteFunc(before, func(pid int) bool { return slices.Contains(after, pid) }))
	return err
}

// steadyConnections returns order's connections once they have stopped changing. After a patch, a pool
// is replaced a second later, and the connections that it then closes are not the clients' doing.
func (r *chaos) steadyConnections(ctx context.Context) (pids []int, _ error) {
	// An older one may reach the end of its lifetime.
	const backends = `SELECT coalesce(array_agg(pid ORDER BY pid), '{}') FROM pg_stat_activity WHERE application_name = 'order' AND backend_start > now() - interval '25 minutes'`
	err := await(ctx, func(ctx context.Context) error {
		var earlier []int
		err := errors.Join(r.query(ctx, backends, &earlier), pause(ctx, 1500*time.Millisecond), r.query(ctx, backends, &pids))
		if err == nil && !slices.Equal(earlier, pids) {
			err = errors.New("order's connections keep changing")
		}
		return err
	})
	return pids, err
}

func wait(ctx context.Context) error { return pause(ctx, faultLength) }

// repeat calls f at each interval for as long as a fault lasts.
func repeat(ctx context.Context, interval time.Duration, f func() error) error {
	for range faultLength / interval {
		if err := errors.Join(f(), pause(ctx, interval)); err != nil {
			return err
		}
	}
	return nil
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
