package payment

import (
	"context"
	"fmt"
	"net/http"

	"headroom/services/order/internal/store"
	"headroom/services/platform/outbound"
)

// Charged searches the provider's charges, which outlast its memory of keys, for the order's. The
// reference is the order's key, because ids start again in a new database.
//
// Only a list is proof. A 404 is not: a provider that has no search, or a wrong URL, gives one too.
func (p Permit) Charged(ctx context.Context, order store.Order) (bool, error) {
	type charge struct {
		OrderID     int64 `json:"order_id"`
		AmountCents int64 `json:"amount_cents"`
	}
	var answer struct {
		Charges []charge `json:"charges"`
	}
	response, err := p.permit.Send(ctx, outbound.Request{
		Method: http.MethodGet, Path: "/charges/" + order.ChargeKey, Subject: order.ChargeKey,
		// A provider that only lacks the search can still charge, so that must not get checkouts shed.
		Refused: func(r outbound.Response) bool {
			return r.Status != http.StatusNotFound && r.Status != http.StatusMethodNotAllowed && refusal(r)
		},
	})
	if err == nil {
		err = response.Decode(&answer)
	}
	switch found := answer.Charges; {
	case err != nil:
		return false, err
	case found == nil:
		return false, fmt.Errorf("the provider's answer has no list of charges: %.100q", response.Body)
	case len(found) == 0:
		return false, nil
	case len(found) > 1 || found[0] != charge{order.ID, order.TotalCents}:
		return false, fmt.Errorf("the provider has %d charges, and the first is %d cents for order %d", len(found), found[0].AmountCents, found[0].OrderID)
	}
	return true, nil
}
