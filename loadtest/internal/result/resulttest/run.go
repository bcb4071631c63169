// Package resulttest makes up results, for the tests of what shows them.
package resulttest

import (
	"fmt"
	"math"
	"time"

	"headroom/loadtest/internal/result"
)

// Sample is a made-up run in the shape of the tx-scope lab.
func Sample() *result.Result {
	ratio := func(text string, a, b float64, atLeast, atMost *float64) result.Claim {
		return result.Claim{Text: text, Holds: true, Ratio: true, Figure: new(a / b), AtLeast: atLeast, AtMost: atMost, Detail: fmt.Sprint(a, " ÷ ", b)}
	}
	return &result.Result{
		Lab: "tx-scope", Title: "A payment call inside a transaction", Verdict: result.Confirmed,
		Variants: []result.Variant{
			Variant("one-tx", "broken", "Pays inside the transaction", "one_tx", 10, 204, 404),
			Variant("bigger-pool", "tempting", "The same code with a pool of 25", "one_tx", 25, 204, 404),
			Variant("split-tx", "fixed", "Reserves, pays, then records", "split_tx", 10, 1.3, 1.4),
		},
		Claims: []result.Claim{
			ratio("The fix gives at least 1.8 times the goodput", 100, 49.0, new(1.8), nil),
			ratio("The fix holds a connection for a twentieth of the time", 1.3, 204, nil, new(0.05)),
			ratio("Unrelated reads get a tenth of the p99", 2.3, 3640, nil, new(0.1)),
			ratio("The fix keeps up with the offered load", 100, 100, new(0.95), nil),
			ratio("Slots ÷ hold time predicts the broken goodput", 49.0, 50, new(0.9), new(1.1)),
			ratio("A bigger pool keeps up at first", 100, 100, new(0.95), nil),
			ratio("A bigger pool falls behind when payment slows again", 61.9, 100, nil, new(0.75)),
			{Text: "The broken variant fills the pool", Holds: true, Figure: new(10.0), AtLeast: new(10.0)},
		},
		Faults:  []result.Fault{{At: 7, Text: "payment slows from 200 ms to 400 ms"}},
		Profile: "short", Started: time.Date(2026, 3, 9, 14, 30, 0, 0, time.UTC), Seconds: 52.4,
		Machine: result.Machine{OS: "linux", Arch: "amd64", Cores: 2, Go: "go1.26.8", K6: "1.2.3", Postgres: "15.8"},
		Report:  "results/tx-scope.html",
	}
}

// Variant plays 100 requests a second against a pool whose hold time changes at 7 s.
func Variant(name, role, title, mode string, pool int, holdBefore, holdAfter float64) result.Variant {
	v := result.Variant{
		Name: name, Role: role, Title: title, OutsideCPU: 0.03, GeneratorLagMS: 1.2,
		Settings: map[string]string{"order.checkout.mode": mode, "order.pool.size": fmt.Sprint(pool)},
		Timeline: []result.Series{
			{Chart: "checkout: requests", Name: "offered", Unit: "/s", Reference: true},
			{Chart: "checkout: requests", Name: "goodput", Unit: "/s"},
			{Chart: "checkout: requests", Name: "shed", Unit: "/s"},
			{Chart: "checkout: requests", Name: "failed", Unit: "/s"},
			{Chart: "read: latency", Name: "p50", Unit: "ms"},
			{Chart: "read: latency", Name: "p99", Unit: "ms"},
			{Chart: "order.db", Name: "limit", Reference: true},
			{Chart: "order.db", Name: "in use"},
			{Chart: "order.db", Name: "waiting"},
		},
	}
	queue := 0.0
	for tick := 1; tick <= 26; tick++ {
		hold, payment, window := holdBefore, 200.0, result.Window{Name: "steady", From: 2, To: 7}
		if tick > 14 {
			hold, payment, window = holdAfter, 400, result.Window{Name: "slowed", From: 8, To: 13}
		}
		goodput := min(100, float64(pool)*1000/hold)
		queue += (100 - goodput) / 2
		wait, inUse, noise := 2.3+queue*10, math.Ceil(goodput*hold/1000-1e-9), 1+0.03*math.Sin(float64(tick*tick))
		for i, value := range []float64{100, goodput * noise, 0, 0, wait * 0.4, wait * noise, float64(pool), inUse, queue} {
			v.Timeline[i].Step, v.Timeline[i].Values = 0.5, append(v.Timeline[i].Values, &value)
		}
		if float64(tick)/2 != window.To {
			continue
		}
		window.Streams = []result.Stream{
			{Name: "checkout", Traffic: result.Traffic{Offered: 100, Goodput: goodput, PredictedGoodput: new(min(100, goodput*1.02)), P50MS: new(payment + wait*0.4), P95MS: new(payment + wait*0.9), P99MS: new(payment + wait)}},
			{Name: "read", Traffic: result.Traffic{Offered: 20, Goodput: goodput / 5, P50MS: new(wait * 0.4), P95MS: new(wait * 0.9), P99MS: &wait}},
		}
		window.Gates = []result.Gate{
			{Name: "order.db", Limit: pool, PeakInUse: int(inUse), PeakWaiting: int(queue), HoldMS: &hold},
			{Name: "order.payment", PeakInUse: int(goodput * payment / 1000), HoldMS: &payment},
		}
		v.Windows = append(v.Windows, window)
	}
	return v
}

// Troubled has eight variants, and everything that can go wrong with a run.
func Troubled() *result.Result {
	r := Sample()
	for i := range 5 {
		r.Variants = append(r.Variants, Variant(fmt.Sprint("pool-of-", 12+4*i), "tempting", "Another size", "one_tx", 12+4*i, 204, 404))
	}
	r.Verdict, r.Note = result.Refuted, "The short profile."
	r.Overrides = map[string]string{"order.checkout.mode": "one_tx"}
	r.Claims[0].Holds, r.Claims[0].Figure = false, new(1.7996)
	r.Claims[1].Holds, r.Claims[1].Figure, r.Claims[1].Detail = false, nil, "no request ended"
	r.Unjudged = []string{"A shared limit starves the healthy dependencies"}
	r.Disturbances = []string{"other programs used 61% of the CPU"}
	r.Checks = []result.Claim{{Text: "Every service stays up", Holds: true}}
	r.PredictionMisses = []result.Miss{{Variant: "one-tx", Window: "steady", Stream: "checkout", Predicted: 50.2, Measured: 28.9, LeavesOut: []string{"CPU time"}}}
	r.Repeats = []result.Repeat{
		{Verdict: result.Confirmed, Claims: Sample().Claims, Goodput: map[string]float64{"one-tx": 49.6}},
		{Verdict: result.Refuted, Claims: r.Claims, Goodput: map[string]float64{"one-tx": 47.1}},
	}
	r.Variants[1].Violations = []string{"order 7 is paid but has no charge"}
	w := &r.Variants[0].Windows[0]
	w.Streams[0].Traffic = result.Traffic{Offered: 100, Shed: 61.5, Pending: 2.5, Failed: 36}
	w.Figures = []result.Figure{{Name: "fds", Label: "peak open descriptors in the order service", Value: new(4152.0)}, {Name: "threads"}}
	r.Variants[3].Timeline, r.Variants[3].Windows = nil, nil
	r.Variants[0].Timeline[5].Values[3], r.Variants[0].Timeline[5].Values[5] = nil, nil
	return r
}

// Labelled puts the same text everywhere that a lab's author can write.
func Labelled(text string) *result.Result {
	r := Troubled()
	r.Lab, r.Title, r.Note, r.Report, r.Faults[0].Text = text, text, text, text, text
	r.Claims[0].Text, r.Claims[0].Detail, r.Unjudged[0], r.Disturbances[0] = text, text, text, text
	r.Overrides[text] = text
	v := &r.Variants[0]
	v.Name, v.Role, v.Title, v.Violations, v.Settings[text] = text, text, text, []string{text}, text
	v.Evidence = []result.Evidence{{Title: text, Text: text}}
	v.Timeline[0].Chart, v.Timeline[0].Name, v.Timeline[0].Unit = text, text, text
	w := &v.Windows[0]
	w.Name, w.Streams[0].Name, w.Gates[0].Name, w.Figures[0].Label = text, text, text, text
	return r
}
