package run

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/figures"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/spec"
)

// withShortfalls is the result of a lab whose order reported these metrics, and in which the claims
// about the variant named failing did not hold.
func withShortfalls(t *testing.T, name, failing string, kernel backlog, reported ...string) *result.Result {
	lab, err := labfile.Open(name)
	require.NoError(t, err)
	job := &Job{Lab: lab, Profile: lab.Short, Variants: lab.Variants}

	var page []byte
	for _, metric := range reported {
		page = append(page, metric+" 1\n"...)
	}
	metrics, err := scrape.Parse(page)
	require.NoError(t, err)
	recordings := map[string]*figures.Recording{}
	for _, v := range lab.Variants {
		recordings[v.Name] = figures.NewRecording(job.plan(v))
		recordings[v.Name].AddScrape("order", lab.Short.Windows[0].From, metrics)
	}
	res := &result.Result{}
	for _, v := range lab.Variants {
		res.Variants = append(res.Variants, result.Variant{Name: v.Name})
	}
	// Each claim becomes a floor of 1, which only the failing variant's figures miss.
	for i, c := range lab.Short.Claims {
		lab.Short.Claims[i] = spec.Claim{Text: c.Text, Measure: c.Measure[:1], AtLeast: new(1.0)}
	}
	again := job.judge(res, func(r spec.Reference) *float64 {
		return map[bool]*float64{true: new(0.0), false: new(1.0)}[r.Variant == failing]
	}, job.shortfalls(kernel, recordings))
	assert.Empty(t, again, "a second run would meet the same system")
	return res
}

func TestACappedBacklogIsNamedAndExcusesOnlyItsOwnVariant(t *testing.T) {
	low := backlog{most: 128, setting: "net.core.somaxconn"}
	const text = "This system caps the listen backlog at 128, and long-backlog asks for 4096 (to allow it: sudo sysctl -w net.core.somaxconn=4096)."

	held := withShortfalls(t, "accept-queue", "", low)
	assert.Equal(t, text, held.Note)
	assert.Empty(t, held.Disturbances)
	assert.Equal(t, []string{text}, withShortfalls(t, "accept-queue", "long-backlog", low).Disturbances)
	assert.Empty(t, withShortfalls(t, "accept-queue", "shed-early", low).Disturbances)

	for _, kernel := range []backlog{{most: 4096}, {}} {
		res := withShortfalls(t, "accept-queue", "long-backlog", kernel)
		assert.Empty(t, res.Note)
		assert.Empty(t, res.Disturbances)
	}
}

func TestAKernelThatResetsExcusesOnlyLabsThatSetABacklog(t *testing.T) {
	mac := backlog{most: 128, mayReset: true}
	assert.Contains(t, withShortfalls(t, "accept-queue", "queue", mac).Disturbances,
		"This system may reset a connection when the listen backlog is full, where Linux by default lets it hang.")

	other := withShortfalls(t, "tx-scope", "split-tx", mac)
	assert.Empty(t, other.Note)
	assert.Empty(t, other.Disturbances)
}

func TestMemoryThatIsNotReportedIsNamedAndExcusesNoOtherFigure(t *testing.T) {
	res := withShortfalls(t, "threads", "gate", backlog{}, "go_goroutines")
	assert.Contains(t, res.Note, "order.memory_mb was not measured")
	assert.Empty(t, res.Disturbances)
	assert.Empty(t, withShortfalls(t, "threads", "", backlog{}, "go_goroutines", "process_resident_memory_bytes").Note)
}
