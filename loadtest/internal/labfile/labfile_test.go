package labfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/yamlfile"
	"headroom/services"
	"headroom/services/platform/seeded"
)

const sample = `schema: 1
name: sample
title: A sample
duration: 10s
settings: {order.pool.size: 10, payment.latency: 200ms}
load:
  - {name: checkout, request: checkout, rate: 100, deadline: 2s}
faults:
  - {at: 5s, set: {payment.latency: 600ms}}
windows:
  - {name: steady, from: 2s, to: 5s}
watch: [order.db]
variants:
  - {name: before, role: broken, settings: {order.pool.size: 12}}
  - {name: after, role: fixed}
claims:
  - text: It is better
    measure: after.checkout.goodput
    per: [before.checkout.goodput@steady, before.checkout.shed]
    at_least: 1.8
full:
  duration: 60s
  settings: {payment.latency: 1s}
`

func open(t *testing.T, text string) (*spec.Lab, error) {
	dir := filepath.Join(t.TempDir(), "my lab")
	require.NoError(t, os.Mkdir(dir, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, fileName), []byte(text), 0o644))
	return Open(dir)
}

func TestBuiltInLabsAreValidAndHaveLessons(t *testing.T) {
	labs, err := BuiltIn()
	require.NoError(t, err)
	seen := map[string]bool{}
	for _, lab := range labs {
		assert.Regexp(t, `(?s)## The story.+## Predict.+## What to watch.+## The fix.+## What it costs.+## In Spring`, lab.Lesson, lab.Name)
		assert.True(t, lab.Chart != "" || lab.Sweep != "", "%s names no chart", lab.Name)
		assert.False(t, seen[lab.Name], "%s is the name of two labs", lab.Name)
		seen[lab.Name] = true
		byName, err := Open(lab.Name)
		require.NoError(t, err, "a lab has the name of its folder")
		assert.Equal(t, lab.Title, byName.Title)
	}
}

func TestOverridesBeatVariantsWhichBeatTheProfile(t *testing.T) {
	lab, err := open(t, sample)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"order.pool.size": "12", "payment.latency": "1s"}, lab.Full.PlanFor(lab.Variants[0], nil).Settings)
	assert.Equal(t, map[string]string{"order.pool.size": "9", "payment.latency": "200ms"},
		lab.Short.PlanFor(lab.Variants[0], map[string]string{"order.pool.size": "9"}).Settings)
	assert.Equal(t, time.Minute, lab.Full.Plan.Streams[0].Until)
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	clean, err := open(t, sample)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(sample, "\n", "\r\n"),
		"BOM":             "\ufeff" + sample,
		"no-break spaces": strings.ReplaceAll(sample, ": ", ":\u00a0"),
		"trailing spaces": strings.ReplaceAll(sample, "\n", "  \n"),
		"quoted numbers":  strings.NewReplacer("100", `" 100 "`, "size: 10", "size: '10'", "1.8", `"1.8"`, "schema: 1", `schema: "1"`).Replace(sample),
		"an anchor":       strings.NewReplacer("schema: 1", "schema: &one 1", "rate: 100", "<<: {rate: 100}").Replace(sample),
		"document marks":  "# A comment\n---\n" + sample + "...\n",
	} {
		lab, err := open(t, text)
		require.NoError(t, err, name)
		assert.Equal(t, clean.Title, lab.Title, name)
		assert.Equal(t, clean.Short.Plan, lab.Short.Plan, name)
		assert.Equal(t, clean.Short.Claims[0].AtLeast, lab.Short.Claims[0].AtLeast, name)
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	for _, c := range []struct{ from, to, line, want string }{
		{"schema: 1", "schema: 2", "1", "schema must be 1"},
		{"name: sample", "name: ../sample", "2", "lower-case"},
		{"title:", "titel:", "3", `did you mean "title"`},
		{"title: A sample\n", "", "1", `"title" is missing`},
		{"title: A sample", "title:", "3", "needs a value"},
		{"title: A sample", `title: "\e[2J"`, "3", "control character"},
		{"title: A sample", "title: *a", "3", "no anchor"},
		{"title: A sample", "title: " + strings.Repeat("[", 9000), "3", "nested deeper"},
		{"title: A sample", "title: A\ntitle: B", "4", "already defined"},
		{"duration: 10s", "duration: 10", "4", "with a unit"},
		{"duration: 10s", "duration: 2h", "4", "from 1s to 15m"},
		{"pool.size: 10", "pool.sise: 10", "5", "order.pool.size"},
		{"latency: 200ms", "latency: 200", "5", "payment.latency"},
		{"request: checkout", "request: chekout", "7", `did you mean "checkout"`},
		{"name: checkout", "name: payment", "7", "already in use"},
		{"rate: 100", "rate: NaN", "7", "must be a number"},
		{"rate: 100", "rate: 100, vus: 5", "7", "one or the other"},
		{"rate: 100", "vus: 5", "7", "vus and think"},
		{"rate: 100, deadline: 2s", "rate: 4000, deadline: 9s", "7", "the limit is 20000"},
		{"request: checkout", "request: login, via: nginx", "7", "in front of order"},
		{"rate: 100", "vus: 5, think: 1s, per_session: 2", "7", "needs a rate"},
		{"set: {payment.latency: 600ms}", "kill: ordre", "9", `did you mean "order"`},
		{", set: {payment.latency: 600ms}", "", "9", "set something, or kill"},
		{"watch: [order.db]", "inspect: [leaks, leaks]", "12", "given twice"},
		{"watch: [order.db]", "code: [bulkhed]", "12", `did you mean "bulkhead"`},
		{"watch: [order.db]", "code: [shed, shed]", "12", "given twice"},
		{"watch: [order.db]", `chart: "checkout: latncy"`, "12", `did you mean "checkout: latency"`},
		{"watch: [order.db]", `chart: "checkout + chekout: requests"`, "12", `unknown stream "chekout"`},
		{"watch: [order.db]", `chart: "checkout+checkout: requests"`, "12", `"checkout" is given twice`},
		{"watch: [order.db]", "chart: order.db", "12", "unknown chart"},
		{"watch: [order.db]", "chart: curve", "12", "unknown chart"},
		{"watch: [order.db]", "sweep: {setting: order.pool.size}", "15", "must set order.pool.size"},
		{"role: fixed", "role: fixed, expect: crash", "15", "cannot be expected to fail"},
		{"role: fixed", "role: fixed, client: {retries: 11}", "15", "retries must be"},
		{"before.checkout.shed", "before.inspect.leak_reports", "19", "inspect.leak_reports"},
		{"at: 5s", "at: 10s", "9", "at must be"},
		{"to: 5s", "to: 11s", "11", "to must be from 3s to 10s"},
		{"[order.db]", "[order.bd]", "12", `did you mean "order.db"`},
		{"[order.db]", "order.db", "12", "must be a list"},
		{"role: broken", "role: borken", "14", `did you mean "broken"`},
		{"name: after", "name: before", "15", "already in use"},
		{"at_least", "at_most", "15", "shedding everything"},
		{"after.checkout.goodput", "afterr.checkout.goodput", "18", `did you mean "after"`},
		{"after.checkout.goodput", "after.checkout.godput", "18", `did you mean "checkout.goodput"`},
		{"@steady", "@stedy", "19", `did you mean "steady"`},
		{"at_least: 1.8", "at_least: 1,8", "20", "must be a number"},
		{"duration: 60s", "duration: 4s", "9", "in the full profile"},
		{"full:", "---\nfull:", "22", "second document"},
	} {
		_, err := open(t, strings.Replace(sample, c.from, c.to, 1))
		require.ErrorContains(t, err, "lab.yaml:"+c.line+": ", c.want)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestEverySourceFileThatAnOlderLabFileCanNameIsFound(t *testing.T) {
	for _, old := range strings.Fields(`
		order/internal/checkout/checkout_cancel_unknown.go order/internal/checkout/checkout_one_tx.go
		order/internal/checkout/checkout_retry_unkeyed.go order/internal/checkout/checkout_second_connection.go
		order/internal/checkout/checkout_split_tx.go
		order/internal/handoff/handoff.go order/internal/handoff/handoff_detach.go order/internal/handoff/handoff_wait.go
		order/internal/receipt/device_native.go order/internal/receipt/device_pinned.go
		order/internal/sessions/lookup_locked.go order/internal/sessions/lookup_narrow.go order/internal/sessions/lookup_single_flight.go
		tools/internal/crm/token_in_lock.go tools/internal/crm/token_single_flight.go`) {
		lab, err := open(t, sample+"diff: [{broken: "+old+", fixed: "+old+"}]\n")
		require.NoError(t, err, old)
		for _, found := range []string{lab.Diffs[0].Broken, lab.Diffs[0].Fixed} {
			assert.Equal(t, filepath.Base(old), filepath.Base(found))
			_, err = services.Source.ReadFile(found)
			assert.NoError(t, err)
		}
	}
}

func TestAnEmptyOrHugeFileIsRefused(t *testing.T) {
	_, err := open(t, "# nothing\n")
	require.ErrorContains(t, err, "empty")
	_, err = open(t, sample+strings.Repeat("#", yamlfile.MaxSize))
	assert.ErrorContains(t, err, "64 KiB")
}

func TestADamagedFileGivesALabOrAnErrorWithALine(t *testing.T) {
	scraps := []string{"", " ", "\n", "\n  ", "\t", ":", ": ", "- ", "? ", "[", "]", "{", "}", ",", `"`, "'", "|", ">", "#", "%", "---\n", "@", ".", "0", "x", "~", "[]", "{}"}
	seeded.Check(t, func(t *rapid.T) {
		text := sample
		for range rapid.IntRange(1, 3).Draw(t, "edits") {
			from := rapid.IntRange(0, len(text)).Draw(t, "from")
			to := min(len(text), from+rapid.IntRange(0, 60).Draw(t, "length"))
			text = text[:from] + rapid.SampledFrom(scraps).Draw(t, "scrap") + text[to:]
		}
		if _, err := parse("lab.yaml", text); err != nil {
			require.Regexp(t, `^lab\.yaml:\d+: `, err.Error())
		}
	})
}
