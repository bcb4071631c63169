package workshop

import (
	"net/http"

	"headroom/loadtest/internal/shop"
)

var summaryRules = []Rule{
	{
		Text: "A summary has the order and all three answers", check: wholeSummary,
		Hint: "Follow one ordinary request through Get. It must wait for all three calls.",
	},
	{
		Text: "Another user's summary is not found", check: privateSummary,
		Hint: "Pass the user's id to find, and return the error of find.",
	},
	{
		Text: "If a dependency fails, the summary fails and gives back its slot", check: failedSummary, explains: []int{noAnswer, http.StatusGatewayTimeout},
		Hint: "Return the error, and release the slot on every return of Get. Use defer.",
	},
}

func wholeSummary(s *tester) {
	for id := int64(1); id <= 2; id++ {
		r := s.client.Summary(id).Send(s.ctx)
		s.require("a summary with no other load", r, http.StatusOK)
		got, about := r.Summary(), shop.Part{OrderID: id}
		if got.Order.ID != id || got.Inventory != about || got.Shipping != about || got.Loyalty != about {
			s.fail("the summary of order %d has a part that is missing, or about another order", id)
		}
	}
}

func privateSummary(s *tester) {
	id := s.expect("a checkout", s.checkout(s.newSKU(), 1), http.StatusCreated).ID
	s.expect("the owner", s.client.Summary(id).WithToken(s.alice), http.StatusOK)
	for range manyTimes {
		s.expect("another user", s.client.Summary(id).WithToken(s.bob), http.StatusNotFound)
		s.expect("a request with no token", s.client.Summary(id), http.StatusNotFound)
	}
}

func failedSummary(s *tester) {
	for _, name := range []string{"inventory", "shipping", "loyalty"} {
		s.set(overrides{name + ".error_rate": "1"})
		for range manyTimes / 2 {
			if r := s.client.Summary(3).Send(s.ctx); r.Status < http.StatusInternalServerError {
				s.failAt(r, "with %s failing, a summary got %s", name, describe(r))
			}
		}
		s.restore()
		s.expect("after "+name+" had recovered, a summary", s.client.Summary(3), http.StatusOK)
	}
}
