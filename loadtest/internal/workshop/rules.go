package workshop

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/shop"
	"headroom/loadtest/internal/stack"
)

// A Rule is one thing that the shop must do. It sees only answers, PostgreSQL and the stubs' own
// records, and says in a learner's words what is wrong.
type Rule struct {
	Text string
	// Hint says where to look if it does not.
	Hint  string
	check func(*tester)
	// explains lists those statuses of statusHints that Hint explains better.
	explains []int
}

// RuleSets has the rules, by the part of the shop that they are about.
var RuleSets = map[string][]Rule{
	"checkout": checkoutRules, "shedding": sheddingRules, "pool": poolRules, "recovery": recoveryRules,
	"summary": summaryRules, "sessions": sessionRules,
}

const (
	// patience bounds each answer and each wait. A right solution needs a small part of it.
	patience   = 8 * time.Second
	sessionTTL = time.Second
)

type overrides = map[string]string

// ruleSettings are those for the stack: the pinned ones, with fast stubs and nothing that a slow machine trips.
func ruleSettings(pinned map[string]string) map[string]string {
	all := maps.Clone(pinned)
	maps.Copy(all, overrides{
		"order.request.deadline": "6s", "order.pool.acquire_timeout": "3s", "order.fault.db_latency": "0s",
		"order.reconcile.interval": "50ms", "order.reconcile.lease": "200ms", "order.sessions.ttl": sessionTTL.String(),
		"auth.fault.db_latency": "0s", "auth.pool.acquire_timeout": "5s", "payment.lose_reply_rate": "0",
		"order.inventory.retry.max": "0", "order.shipping.retry.max": "0", "order.loyalty.retry.max": "0",
	})
	for _, name := range []string{"auth", "payment", "inventory", "shipping", "loyalty"} {
		all["order."+name+".timeout"], all["order."+name+".breaker.enabled"] = "5s", "false"
		if name != "auth" {
			all[name+".latency"] = "0s"
		}
	}
	return all
}

// runRules tries rules in turn on a stack that was started with initial, and audits the money after each.
// It stops at the first failure, since the books may then be wrong for good. An error is not the
// shop's fault.
func runRules(ctx context.Context, running *stack.Running, initial overrides, rules []Rule) (*ruleFailure, error) {
	db, err := running.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer db.Close(ctx)
	s := &tester{ctx: ctx, Running: running, db: db, initial: catalog.Defaults(), changed: overrides{}}
	maps.Copy(s.initial, initial)
	s.client = shop.Client{OrderURL: s.Services["order"].URL, AuthURL: s.Services["auth"].URL, Timeout: patience}

	for _, rule := range rules {
		err := s.try(rule)
		if err == nil {
			continue
		}
		select {
		case death := <-running.Died():
			return &ruleFailure{rule, &seenError{what: death.Error(), hint: crashHint(death.Error())}}, nil
		case <-time.After(250 * time.Millisecond): // a broken connection can bring the news first
		}
		if seen, ok := errors.AsType[*seenError](err); ok && ctx.Err() == nil {
			return &ruleFailure{rule, seen}, nil
		}
		return nil, fmt.Errorf("%s: %w", rule.Text, errors.Join(err, ctx.Err()))
	}
	return nil, nil
}
