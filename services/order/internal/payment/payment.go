// Package payment speaks to the payment provider.
package payment

import (
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"headroom/services/order/internal/store"
	"headroom/services/platform/deadline"
	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
)

// Provider hands out permits to call the provider.
type Provider struct {
	// Postpone, if set, is told of an order that the provider's Retry-After says to leave alone for a time.
	Postpone func(context.Context, store.Order, time.Duration)

	client outbound.Caller
	record Recorder
}

// Recorder stores an answer that came after the deadline of the request that asked for it.
type Recorder func(context.Context, store.Order, store.Status)

// New returns a Provider that calls through client.
func New(client outbound.Caller, record Recorder) Provider {
	return Provider{client: client, record: record}
}

// Permit is the right to make one call. Its methods return the status that the order should take,
// and no error: any failure may have come after the charge, so all it tells us is Pending.
//
// They also return Pending at the deadline of their context. The call then goes on, with the
// permit, and its answer goes to the Recorder.
type Permit struct {
	permit   *outbound.Permit
	provider Provider
	refused  *atomic.Bool
}

// Admit takes a permit for a request, or sheds it.
func (p Provider) Admit(ctx context.Context) (context.Context, Permit, error) {
	return p.admit(ctx, gate.Priority{})
}

// AdmitBackground takes a permit for background work, which must not be shed with the requests. It
// joins even a full queue, and waits for at least minWait.
func (p Provider) AdmitBackground(ctx context.Context, minWait time.Duration) (context.Context, Permit, error) {
	return p.admit(ctx, gate.Priority{SkipQueueLimit: true, MinWait: minWait})
}

func (p Provider) admit(ctx context.Context, priority gate.Priority) (context.Context, Permit, error) {
	ctx, permit, err := p.client.Admit(ctx, outbound.Priority{Bulkhead: priority})
	return ctx, Permit{permit, p, new(atomic.Bool)}, err
}

// Release gives the permit back, as soon as its call has ended. Later calls do nothing.
func (p Permit) Release() { p.permit.Release() }

// Refused reports whether the provider answered the last call without giving an outcome, as with a
// 4xx. Unlike an outage, that is unlikely to pass soon.
func (p Permit) Refused() bool { return p.refused.Load() }

// Charge takes the money. The provider charges once for a key, however often it is asked.
func (p Permit) Charge(ctx context.Context, order store.Order) store.Status {
	return p.call(ctx, order, outbound.Request{
		Method: http.MethodPost, Path: "/charges",
		Header: http.Header{"Idempotency-Key": {order.ChargeKey}},
		Body:   map[string]int64{"order_id": order.ID, "amount_cents": order.TotalCents},
	})
}

// Void makes the provider refuse the order's key from now on, unless it has already been used.
// Merely asking whether there is a charge would not do: the call may still be in the provider's queue.
func (p Permit) Void(ctx context.Context, order store.Order) store.Status {
	return p.call(ctx, order, outbound.Request{
		Method: http.MethodPost, Path: "/charges/" + order.ChargeKey + "/void",
		Body: struct{}{}, // some gateways refuse a POST with no length
	})
}

var statuses = map[string]store.Status{"charged": store.Paid, "declined": store.Declined, "voided": store.Cancelled}

func (p Permit) call(ctx context.Context, order store.Order, request outbound.Request) store.Status {
	// A client that hangs up does not end the wait. Its deadline does, so that it gets its 202 in time.
	ctx, cancel := deadline.Detach(ctx)
	defer cancel()
	request.Refused, request.Subject = refusal, order.ChargeKey
	request.Late = func(response outbound.Response, err error) {
		p.provider.record(ctx, order, p.provider.statusOf(ctx, order, response, err))
	}
	response, err := p.permit.Send(ctx, request)
	if err != nil && ctx.Err() != nil {
		return store.Pending
	}
	status := p.provider.statusOf(ctx, order, response, err)
	p.refused.Store(err == nil && status == store.Pending)
	return status
}

// refusal picks out the answers that count against the breaker. Without that, a provider that refuses
// everything would leave every checkout pending. A 402 is about the customer's card, not about us.
func refusal(response outbound.Response) bool {
	return response.Status != http.StatusPaymentRequired && response.Decode(new(struct{})) != nil
}

func (p Provider) statusOf(ctx context.Context, order store.Order, response outbound.Response, err error) store.Status {
	if wait := outbound.RetryAfter(err); wait > 0 && p.Postpone != nil {
		p.Postpone(ctx, order, wait)
	}
	var answer struct {
		State string `json:"state"`
	}
	if err == nil {
		err = response.Decode(&answer)
	}
	status, known := statuses[answer.State]
	if !known {
		slog.WarnContext(ctx, "the outcome of a payment is unknown", "order", order.ID, "state", answer.State, "error", err)
		return store.Pending
	}
	return status
}
