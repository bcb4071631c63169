// Package chaos crashes and disturbs a stack under load, and then checks the money and every answer.
package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"headroom/loadtest/internal/audit"
	"headroom/loadtest/internal/shop"
	"headroom/loadtest/internal/stack"
)

const replicas = 2

// Options configure Run.
type Options struct {
	stack.ScratchOptions
	Seed uint64
	// Rate is in requests a second.
	Rate int
	// Faults happen one after another, each once the stack has recovered from the last.
	Faults []string
	// Soak, if set, follows them: that long under load, with a fault that ends no process now and then.
	Soak time.Duration
	// Settings are those of the stack that differ from the defaults.
	Settings map[string]string
	// OnRecovery is told of each fault when it is over.
	OnRecovery func(fault string, took time.Duration)
}

// Report is what a run found.
type Report struct {
	// Recoveries has the time that each took, by fault.
	Recoveries map[string][]time.Duration
	// LostConnections counts the pool connections that were lost while clients left.
	LostConnections int
	Audit           audit.Report
	Answers         Answers
	Trends          []Trend
}

type chaos struct {
	Options
	stack     *stack.Running
	network   network
	customers *customers
	tokens    []string
	random    *rand.Rand
	report    Report
}

// Run injects faults into a scratch stack of two order replicas under load, and then checks the money
// and every answer that a customer was given. A stack that does not recover within a minute is an error.
//
// The seed fixes the order of the faults, their parameters and the mix of requests. It cannot fix
// where in a request a fault lands.
func Run(ctx context.Context, opts Options) (_ Report, err error) {
	r := &chaos{
		Options: opts, random: rand.New(rand.NewPCG(opts.Seed, 1)),
		network: network{}, report: Report{Recoveries: map[string][]time.Duration{}},
	}
	defer r.network.close()
	scratch, err := stack.NewScratch(ctx, opts.ScratchOptions)
	if err != nil {
		return Report{}, err
	}
	defer func() { err = errors.Join(err, scratch.Close()) }()
	shape := stack.Shape{Replicas: replicas, Reroute: r.network.reroute}
	if r.stack, err = scratch.StartShaped(ctx, shape, opts.Settings); err != nil {
		return Report{}, err
	}
	if r.tokens, err = r.stack.MintSessions(ctx, 200); err != nil {
		return Report{}, err
	}
	transport := &http.Transport{MaxIdleConnsPerHost: 4}
	defer transport.CloseIdleConnections()
	r.customers = &customers{}
	for _, replica := range r.stack.Each("order") {
		r.customers.replicas = append(r.customers.replicas, shop.Client{OrderURL: replica.URL, Timeout: requestTimeout, Transport: transport})
	}

	if err = r.underLoad(ctx); err == nil {
		err = r.checkBooks(ctx)
	}
	for len(r.stack.Died()) > 0 {
		err = errors.Join(err, <-r.stack.Died())
	}
	return r.report, err
}

func (r *chaos) underLoad(ctx context.Context) error {
	var load sync.WaitGroup
	defer load.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	load.Go(func() { r.customers.visit(ctx, rand.New(rand.NewPCG(r.Seed, 2)), r.tokens, r.Rate, 0) })
	for _, fault := range r.Faults {
		if err := r.injectAndRecover(ctx, fault); err != nil {
			return err
		}
	}
	if r.Soak > 0 {
		return r.soak(ctx)
	}
	return nil
}

func (r *chaos) injectAndRecover(ctx context.Context, fault string) error {
	if err := pause(ctx, time.Duration(200+r.random.IntN(300))*time.Millisecond); err != nil {
		return err
	}
	r.customers.fault.Store(fault)
	defer r.customers.fault.Store("")
	from, err := r.inject(ctx, fault)
	if err != nil {
		return fmt.Errorf("%s: %w", fault, err)
	}
	if err := r.recover(ctx); err != nil {
		return fmt.Errorf("%s: the stack did not recover: %w", fault, err)
	}
	took := time.Since(from)
	r.report.Recoveries[fault] = append(r.report.Recoveries[fault], took)
	r.OnRecovery(fault, took)
	return nil
}

func (r *chaos) checkBooks(ctx context.Context) (err error) {
	if err := errors.Join(r.recover(ctx), await(ctx, r.paymentIsIdle)); err != nil {
		return err
	}
	if r.report.Audit, err = audit.Run(ctx, r.stack.Stack); err != nil {
		return err
	}
	return r.stack.WithDatabase(ctx, func(conn *pgx.Conn) error {
		orders, err := readOrders(ctx, conn)
		r.report.Answers = compare(r.customers.answers, orders)
		return err
	})
}
