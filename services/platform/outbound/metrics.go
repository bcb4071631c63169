package outbound

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/failsafe-go/failsafe-go/circuitbreaker"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

const scope = "headroom/outbound"

var outcomes = [...]Outcome{Answered, Refused, Shed, Failed, TimedOut, PastDeadline, CallerLeft}

// counts has a counter for every outcome, so that all are reported from zero.
type counts struct {
	calls                   [len(outcomes)]atomic.Int64
	retries, retriesRefused atomic.Int64
}

func (c *counts) add(outcome Outcome) { c.calls[slices.Index(outcomes[:], outcome)].Add(1) }

func (c *counts) report(name string) error {
	meter := otel.Meter(scope)
	calls, errCalls := meter.Int64ObservableCounter("headroom.dependency.calls", metric.WithDescription("Calls sent, retries included."))
	retries, errRetries := meter.Int64ObservableCounter("headroom.dependency.retries", metric.WithDescription("Retries made."))
	refused, errRefused := meter.Int64ObservableCounter("headroom.dependency.retries_refused", metric.WithDescription("Retries that the budget refused."))

	resource := attribute.String("resource", name)
	_, err := meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		for i, outcome := range outcomes {
			o.ObserveInt64(calls, c.calls[i].Load(), metric.WithAttributes(resource, attribute.String("outcome", string(outcome))))
		}
		o.ObserveInt64(retries, c.retries.Load(), metric.WithAttributes(resource))
		o.ObserveInt64(refused, c.retriesRefused.Load(), metric.WithAttributes(resource))
		return nil
	}, calls, retries, refused)
	return errors.Join(errCalls, errRetries, errRefused, err)
}

var breakerLevels = map[circuitbreaker.State]int64{
	circuitbreaker.ClosedState: 0, circuitbreaker.HalfOpenState: 1, circuitbreaker.OpenState: 2,
}

func (b *Breaker) report(name string) (metric.Registration, error) {
	meter := otel.Meter(scope)
	state, err := meter.Int64ObservableGauge("headroom.dependency.breaker_state", metric.WithDescription("0 closed, 1 probing, 2 open."))
	if err != nil {
		return nil, err
	}
	return meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		level := max(breakerLevels[b.common.State()], breakerLevels[b.own.State()])
		o.ObserveInt64(state, level, metric.WithAttributes(attribute.String("resource", name)))
		return nil
	}, state)
}
