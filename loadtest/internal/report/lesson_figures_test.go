package report

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/render/chart"
	"headroom/loadtest/internal/result"
)

// A quote is a measured figure in a lesson or in a lab's answer. # stands for the number, which is read from the text.
// The figure is VARIANT.FIGURE, with @WINDOW or the first window. GATE.level is where the chart's queue ends.
// GATE.lowest_limit and GATE.highest_limit are the range of the chart's limit in the window.
// The run may differ from the text by the share given as tolerance.
type quote struct {
	lab, words, figure string
	tolerance          float64
}

var quotes = []quote{
	{"tx-scope", "Only about # checkouts succeed", "one-tx.checkout.goodput", 0.1},
	{"tx-scope", "is lower, about # ms", "one-tx.order.db.hold_ms", 0.1},
	{"tx-scope", "The limit falls to # a second", "bigger-pool.checkout.goodput@slower", 0.1},
	{"bulkhead", "stops growing at about # calls", "no-limit.payment.capacity.level", 0.1},
	{"bulkhead", "It lets # checkouts a second", "bulkhead.checkout.goodput", 0.1},
	{"fan-out", "so there are #. Nothing", "unbounded.order.summary.peak_in_use", 0.15},
	{"fan-out", "About # summaries succeed", "admission.summaries.goodput", 0.1},
	{"workers", "÷ 2 s is # checkouts", "workers.checkout.goodput", 0.1},
	{"workers", "goodput rises only to # a second", "more.checkout.goodput", 0.1},
	{"two-pools", "About # wait for a connection", "workers.order.db.level", 0.05},
	{"two-pools", "about # with goroutines", "goroutines.order.db.level", 0.05},
	{"two-pools", "or # requests a second", "goroutines.reads.goodput", 0.1},
	{"accept-queue", "The other #, about 45%", "shed-early.checkout.shed", 0.2},
	{"pool-wait", "Nearly # reads succeed", "short-wait.reads.goodput", 0.1},
	{"pool-deadlock", "All # have an open transaction", "two.postgres.idle_in_transaction", 0.05},
	{"stale-connections", "About # requests fail", "stale.after.shed@first-second", 0.5},
	{"stale-connections", "So about # requests fail instead", "more-idle.after.shed@first-second", 0.25},
	{"lock-io", "or # of their 200 requests", "locked.newcomers.goodput", 0.1},
	{"lock-io", "is enough: # a second", "single-flight.order.auth.calls", 0.1},
	{"threads", "that is # of the 200 receipts", "gate.receipts.goodput", 0.1},
	{"breaker", "Every request waits # ms", "timeout.summaries.p50_ms@hung", 0.1},
	{"retry-storm", "stops growing at about # calls", "immediate.shipping.capacity.level", 0.1},
	{"mcp-tools", "enough for # scans a second", "bulkheads.file-scan.goodput", 0.15},
	{"rush-hour", "or # checkouts a second. Reads", "workers.checkout.goodput@400", 0.1},
	{"replicas", "so a call takes # s and times out", "raised.order.payment.hold_ms", 0.1},
	{"bursts", "The shop gets # checkouts", "random.checkout.offered", 0.1},
	{"adaptive-limit", "almost # checkouts a second succeed", "limit-20.checkout.goodput", 0.1},
	{"adaptive-limit", "swings between about # and", "adaptive.order.payment.lowest_limit@settled", 0.2},
	{"adaptive-limit", "and # while payment has 20 slots", "adaptive.order.payment.highest_limit@settled", 0.2},
	{"priority", "About # a second, of about 30", "no-priority.checkout.goodput", 0.25},
	{"priority", "still shows about # requests waiting", "priority.order.workers.level", 0.25},
	{"priority", "falls from about # ms", "no-priority.checkout.p50_ms", 0.1},
	{"priority", "to about # ms. Of that", "priority.checkout.p50_ms", 0.15},
	{"priority", "now takes about # s instead", "long-queue.checkout.p50_ms", 0.1},
	{"migration-lock", "needs about # attempts", "lock-timeout.migration.attempts", 0.15},
	{"migration-lock", "Now # connections wait", "larger-pool.postgres.lock_waits", 0.1},
	{"leak", "errors now loses # of them", "larger-pool.order.db.mean_in_use", 0.15},
	{"streaming", "a read takes about # s while", "short-deadline.reads.p50_ms@rush", 0.25},
	{"streaming", "Now # streams are open", "released.order.streams.peak_in_use", 0.15},
	{"streaming", "In the rush, # streams fill", "released.order.streams.peak_in_use@rush", 0},
}

func TestTheFiguresThatALessonQuotesAreThoseOfItsRun(t *testing.T) {
	for _, q := range quotes {
		t.Run(q.lab+" "+q.figure, func(t *testing.T) {
			lab, err := labfile.Open(q.lab)
			require.NoError(t, err)
			text := strings.Join(strings.Fields(lab.Lesson+" "+lab.Answer), " ")
			match := regexp.MustCompile(strings.Replace(regexp.QuoteMeta(q.words), "#", `(\d[\d,.]*)`, 1)).FindStringSubmatch(text)
			require.NotNil(t, match, "the lesson no longer says %q", q.words)
			said, err := strconv.ParseFloat(strings.ReplaceAll(match[1], ",", ""), 64)
			require.NoError(t, err)
			if strings.Contains(q.words, "# s ") {
				said *= 1000
			}
			assert.InEpsilon(t, said, measured(t, recording(t, q.lab), q.figure), q.tolerance, match[0])
		})
	}
}

func TestALockTimeoutDelaysTheMigrationByAtMostOnePause(t *testing.T) {
	const pauseMS, attemptMS = 1000, 100
	r := recording(t, "migration-lock")
	delay := measured(t, r, "lock-timeout.migration.elapsed_ms") - measured(t, r, "no-timeout.migration.elapsed_ms")
	assert.LessOrEqual(t, delay, float64(pauseMS+attemptMS))
}

func measured(t *testing.T, r *result.Result, reference string) float64 {
	reference, window, _ := strings.Cut(reference, "@")
	name, figure, _ := strings.Cut(reference, ".")
	v := r.Variants[variantAt(t, r, name)]
	if gate, ok := strings.CutSuffix(figure, ".level"); ok {
		height, _ := levelAt(timeline(v.Timeline).line(gate, "waiting"))
		return height
	}
	i := slices.IndexFunc(v.Windows, func(w result.Window) bool { return window == "" || w.Name == window })
	require.GreaterOrEqual(t, i, 0, "no window %s", window)
	for suffix, pick := range map[string]func([]float64) float64{".lowest_limit": slices.Min[[]float64], ".highest_limit": slices.Max[[]float64]} {
		if gate, ok := strings.CutSuffix(figure, suffix); ok {
			limit := timeline(v.Timeline).line(gate, "limit")
			return pick(chart.Positive(limit.Values[int(v.Windows[i].From/limit.Step):int(v.Windows[i].To/limit.Step)]))
		}
	}
	value := tableFigures(v.Windows[i])[figure]
	require.NotNil(t, value, "%s has no figure %s", name, figure)
	return *value
}
