package observe

import (
	"cmp"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/scrape"
)

// answered returns the totals so far, under keys that have only a route and a status.
func answered(s scrape.Metrics) map[result.Answer]float64 {
	totals := map[result.Answer]float64{}
	for _, m := range s["http_server_request_duration_seconds_count"] {
		if route := scrape.Label(m, "http_route"); route != "/health" && route != "/ready" {
			route = scrape.Label(m, "http_request_method") + " " + cmp.Or(route, "(no route)")
			totals[result.Answer{Route: route, Status: scrape.Label(m, "http_response_status_code")}] += float64(m.Value)
		}
	}
	// HTTP counts a tool call that failed as a 200.
	for _, m := range s["headroom_tool_call_duration_seconds_count"] {
		totals[result.Answer{Route: scrape.Label(m, "tool"), Status: scrape.Label(m, "outcome")}] += float64(m.Value)
	}
	return totals
}

func (h history) answers(service string) (answers []result.Answer) {
	for key, count := range growth(h, answered) {
		answer := result.Answer{Service: service, Route: key.Route, Status: key.Status, Count: int(count)}
		if answer.Count > 0 {
			answers = append(answers, answer)
		}
	}
	return answers
}

func compareAnswers(a, b result.Answer) int {
	return cmp.Or(cmp.Compare(a.Service, b.Service), cmp.Compare(a.Route, b.Route), cmp.Compare(a.Status, b.Status))
}
