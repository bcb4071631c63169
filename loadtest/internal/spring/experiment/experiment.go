// Package experiment runs what Go can only imitate on the Spring shop: Tomcat's pool of threads, and pinning.
// Each experiment first measures, and then judges its figures.
package experiment

import (
	"context"
	"errors"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spring"
	"headroom/loadtest/internal/stats"
	"headroom/services"
	"headroom/services/labkit/harness/procgroup"
)

// Result is one run of an experiment, whose variants have the figures V.
type Result[V any] struct {
	Schema     int            `json:"schema"`
	Experiment string         `json:"experiment"`
	Verdict    result.Verdict `json:"verdict"`
	Claims     []Claim        `json:"claims"`
	Variants   []V            `json:"variants"`
}

// Claim is what is expected of one variant.
type Claim struct {
	Text    string         `json:"text"`
	Verdict result.Verdict `json:"verdict"`
	// Reason explains any verdict but confirmed.
	Reason string `json:"reason,omitempty"`
}

// A variant is one way to run the shop. Its judge returns a verdict and the reason.
type variant[V any] struct {
	name, profiles, claim string
	judge                 func(V) (result.Verdict, string)
}

// run builds the shop, and measures and judges each variant in turn.
func run[V any](ctx context.Context, name string, variants []variant[V], progress func(string),
	measure func(*procgroup.Group, spring.Program, variant[V]) (V, error),
) (_ *Result[V], err error) {
	group, err := procgroup.New()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, group.Close()) }()
	progress("Building the Spring shop")
	program, err := spring.Build(ctx, group, services.SpringShop())
	if err != nil {
		return nil, err
	}
	out := &Result[V]{Schema: 1, Experiment: name}
	for _, v := range variants {
		progress("Running " + v.name)
		figures, err := measure(group, *program, v)
		if err != nil {
			return nil, err
		}
		verdict, reason := v.judge(figures)
		out.Variants, out.Claims = append(out.Variants, figures), append(out.Claims, Claim{v.claim, verdict, reason})
	}
	out.Verdict = overall(out.Claims)
	return out, nil
}

func overall(claims []Claim) result.Verdict {
	for _, verdict := range []result.Verdict{result.Refuted, result.Inconclusive} {
		if slices.ContainsFunc(claims, func(c Claim) bool { return c.Verdict == verdict }) {
			return verdict
		}
	}
	return result.Confirmed
}

// mostAtOnce is the largest number of calls that were open together, as one of them arrived during a span.
func mostAtOnce(calls []record.Call, during record.Span) (most int) {
	for _, call := range calls {
		if during.Has(call.Arrived) {
			most = max(most, stats.Count(calls, func(other record.Call) bool { return other.Open().Has(call.Arrived) }))
		}
	}
	return most
}

// sent returns the exchanges of one request that began during a span.
func sent(log []record.Exchange, request int, during record.Span) []record.Exchange {
	return stats.Filter(log, func(x record.Exchange) bool { return x.Request == request && during.Has(x.Sent) })
}

// p95 is in milliseconds. It is nil if nothing was answered.
func p95(log []record.Exchange) *float64 {
	latencies := evidence.Latencies(stats.Filter(log, record.Exchange.Done))
	if len(latencies) == 0 {
		return nil
	}
	return new(float64(stats.Quantile(latencies, 0.95)) / float64(time.Millisecond))
}
