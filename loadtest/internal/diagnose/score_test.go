package diagnose_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/observe"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack/stacktest"
	"headroom/services/labkit/harness/procgroup"
)

var (
	mixes = flag.Int("mixes", 40, "how many mixes BenchmarkScore tries")
	seed  = flag.Uint64("seed", 1, "the seed of those mixes")
)

// A mix is a random load on random limits and latencies.
type mix struct {
	settings map[string]string
	streams  []spec.Stream
	// demands has, for each diagnosis that could be due, the slots wanted ÷ the slots there are.
	demands map[string]float64
}

func drawMix(random *rand.Rand) mix {
	pick := func(options ...float64) float64 { return options[random.IntN(len(options))] }
	between := func(low, high int) float64 { return float64(low + random.IntN(high-low+1)) }
	m := mix{settings: map[string]string{}, demands: map[string]float64{}}
	count := func(name string, n float64) float64 { m.settings[name] = strconv.Itoa(int(n)); return n }
	delay := func(name string, ms float64) float64 { m.settings[name] = fmt.Sprint(ms, "ms"); return ms / 1000 }
	demand := func(diagnosis string, wanted, slots float64) {
		if slots > 0 {
			m.demands[diagnosis] = wanted / slots
		}
	}
	rate := func(request string, n float64) float64 {
		m.streams = append(m.streams, spec.Stream{Name: request, Request: request, Rate: n, Deadline: 2 * time.Second, Until: mixTime})
		return n
	}
	checkouts, reads, summaries := rate("checkout", between(10, 90)), rate("read", between(10, 90)), rate("summary", between(10, 70))

	// Little's law, written out afresh. A checkout makes about eight round trips, and a read one.
	trip := delay("order.fault.db_latency", pick(0, 0, between(3, 20))) + 0.0005
	payment := delay("payment.latency", between(30, 450))
	pool := count("order.pool.size", between(4, 32))
	checkout, permit := payment+8*trip, payment+5*trip
	if random.IntN(3) == 0 {
		m.settings["order.checkout.mode"], permit = "one_tx", payment
		held, cause := checkouts*(payment+6*trip)+(reads+summaries)*trip, "db call_in_transaction"
		if checkouts*payment < held/2 {
			cause = "db pool_too_small"
		}
		demand(cause, held, pool)
	} else {
		demand("db pool_too_small", (8*checkouts+reads+summaries)*trip, pool)
	}
	demand("payment slow_dependency", checkouts*permit, count("order.payment.permits", pick(0, 40, between(6, 30))))
	demand("payment provider_overloaded", checkouts*payment, count("payment.slots", pick(0, 0, between(6, 30))))

	slow := []string{"inventory", "shipping", "loyalty"}[random.IntN(3)]
	call := delay(slow+".latency", between(40, 400))
	demand(slow+" slow_dependency", summaries*(call+trip), count("order."+slow+".permits", pick(40, between(5, 25))))
	demand(slow+" provider_overloaded", summaries*call, count(slow+".slots", pick(0, 0, between(5, 25))))
	demand("workers too_few_workers", checkouts*checkout+reads*trip+summaries*(call+trip), count("order.workers.limit", pick(0, between(10, 80))))
	return m
}

// due returns the right diagnosis, or nothing if the arithmetic leaves it in doubt.
func (m mix) due() string {
	names := slices.SortedFunc(maps.Keys(m.demands), func(a, b string) int { return int(1e6 * (m.demands[b] - m.demands[a])) })
	switch first, second := m.demands[names[0]], m.demands[names[1]]; {
	case first < 0.7:
		return "healthy"
	case first > 1.3 && second < max(0.85, first/1.5) && (second < 0.85 || nested(names[0], names[1])):
		return names[0]
	}
	return ""
}

// nested is true if both limits catch the same requests, so that the tighter one is the root of both queues.
func nested(a, b string) bool {
	a, _, _ = strings.Cut(a, " ")
	b, _, _ = strings.Cut(b, " ")
	return a == b || b == "workers"
}

const mixTime, settling = 4 * time.Second, 2 * time.Second

// BenchmarkScore is the share of random mixes that are diagnosed rightly, both resource and cause. It
// takes about 5 s for each:
//
//	go test ./loadtest/internal/diagnose -run '^$' -bench Score -benchtime 1x -v
func BenchmarkScore(b *testing.B) {
	program, _, err := load.FindK6()
	require.NoError(b, err)
	group, err := procgroup.New()
	require.NoError(b, err)
	defer group.Close()

	random := rand.New(rand.NewPCG(*seed, 0))
	right, tried := 0, map[string]int{}
	for n := 0; n < *mixes; {
		m := drawMix(random)
		due := m.due()
		_, cause, _ := strings.Cut(due, " ")
		if due == "" || tried[cause] > *mixes/5 { // so that no one answer makes up the score
			continue
		}
		n, tried[cause] = n+1, tried[cause]+1
		got := m.diagnose(b, load.Driver{Program: program, Group: group})
		if short(got) == due {
			right++
		} else {
			b.Logf("%s was due, of %.2v under %v, and it said %s: %s", due, m.demands, m.settings, short(got), got.Evidence)
		}
	}
	b.Logf("%d of %d were right; by cause, with none for healthy, it tried %v", right, *mixes, tried)
	b.ReportMetric(float64(right)/float64(*mixes), "score")
	require.GreaterOrEqual(b, 10*right, 9**mixes)
}

func (m mix) diagnose(b *testing.B, driver load.Driver) result.Diagnosis {
	running := stacktest.Start(b, m.settings)
	defer running.Stop() //nolint:errcheck // stacktest checks at the end
	ctx, stop := context.WithCancel(b.Context())
	started, sent := make(chan struct{}), make(chan error, 1)
	go func() {
		sent <- driver.RunOn(ctx, running.Stack, load.Load{
			Streams: m.streams, Duration: mixTime, OnStart: func(time.Time) { close(started) }, OnSample: func(load.Sample) {},
		})
	}()
	defer func() { stop(); <-sent }()
	select {
	case <-started:
	case <-time.After(time.Minute):
		b.Fatal("k6 did not start")
	}
	time.Sleep(settling)
	observation, err := observe.Watch(ctx, running.Stack, mixTime-settling-200*time.Millisecond)
	require.NoError(b, err)
	return diagnose.Of(observation)
}
