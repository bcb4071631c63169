package workshop

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"headroom/loadtest/internal/shop"
)

// checkout is Alice's.
func (s *tester) checkout(sku string, quantity int) shop.Request {
	return s.client.Checkout(shop.Item{SKU: sku, Quantity: quantity}).WithToken(s.alice)
}

// together sends requests at the same time, and returns their responses in the same order.
func (s *tester) together(requests []shop.Request) (responses []shop.Response) {
	var pending []<-chan shop.Response
	for _, request := range requests {
		pending = append(pending, request.Start(s.ctx))
	}
	for _, r := range pending {
		responses = append(responses, <-r)
	}
	return responses
}

// expect sends a request, and returns the order in the response, if it has one.
func (s *tester) expect(what string, request shop.Request, statuses ...int) shop.Order {
	r := request.Send(s.ctx)
	s.require(what, r, statuses...)
	return r.Order()
}

func (s *tester) require(what string, r shop.Response, statuses ...int) {
	if !slices.Contains(statuses, r.Status) {
		wanted := strings.ReplaceAll(strings.Trim(fmt.Sprint(statuses), "[]"), " ", " or ")
		s.must(&seenError{
			what: fmt.Sprintf("%s got %s, but should get %s", what, describe(r), wanted), response: &r, late: slices.Contains(lateStatuses, r.Status),
		})
	}
}

// describe words a response for the learner.
func describe(r shop.Response) string {
	switch {
	case os.IsTimeout(r.Err):
		return fmt.Sprintf("no answer in %s", patience)
	case r.Err != nil:
		return "a broken connection"
	case r.Problem().Detail != "":
		return strings.TrimSpace(fmt.Sprint(r.Status, " ", http.StatusText(r.Status)))
	}
	return strings.TrimSpace(fmt.Sprint(r.Status, " ", r.Order().Status))
}
