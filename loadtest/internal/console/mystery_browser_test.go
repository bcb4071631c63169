package console_test

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/browsertest"
	"headroom/loadtest/internal/mystery"
)

// checkUntil checks again while a backlog or a busy machine keeps goodput low, as a learner would.
func checkUntil(t *testing.T, b browsertest.Browser, want string) string {
	const mostChecks = 6
	var said string
	for range mostChecks {
		b.Click("#recovered")
		b.Await(`$('#recovered').ariaBusy === 'false' && $('#recovery b')`)
		if said = browsertest.Eval[string](b, `text('#recovery')`); strings.Contains(said, want) || !b.Is(`/Not yet|Cannot tell/.test(text('#recovery'))`) {
			break
		}
	}
	t.Log(said)
	require.Contains(t, said, want)
	return said
}

func aMysteryIsAnsweredAndMended(t *testing.T, r *room, b browsertest.Browser) {
	b.Click(`[value="mystery"]`)
	b.Press("#seed", "3"+kb.Enter)
	b.Await(`text('#story').includes('signed in') && $('[data-gate="order.sessions"].full')`)
	b.Press("#resource", "workers")
	b.Press("#cause", "too_few")
	b.Click("#guess button")
	b.Await(`text('#truth').includes('Wrong. You said workers, too_few_workers')`)
	assert.Regexp(t, `Why not workers\? workers was not full: \d+ in use, and no limit`, browsertest.Eval[string](b, `text('#ruled-out')`))
	b.Shoot("wrong", 0)

	r.expect(http.StatusOK, "PATCH /api/settings", `{"order.sessions.ttl":"1s"}`, withToken)
	assert.NotContains(t, checkUntil(t, b, "still holds the lock"), "✓")
	b.Shoot("workaround", 0)

	r.expect(http.StatusOK, "PATCH /api/settings", `{"order.sessions.ttl":"10m"}`, withToken)
	assert.Contains(t, checkUntil(t, b, "no session expired"), "Cannot tell")

	r.expect(http.StatusOK, "PATCH /api/settings", `{"order.sessions.mode":"single_flight","order.sessions.ttl":"500ms"}`, withToken)
	assert.Contains(t, checkUntil(t, b, "✓ Mended"), "order.sessions.mode=single_flight")
	b.Shoot("mended", 0)
}

// aLimitMustBeReached drags each limit to the end of its slider.
func aLimitMustBeReached(t *testing.T, r *room, b browsertest.Browser) {
	for seed, limit := range map[uint64]string{2: "payment", 8: mystery.Draw(8).Resource} {
		incident := startAnswered(r, b, seed)
		require.NoError(t, r.Patch(t.Context(), incident.Mend))
		r.set(t, "order."+limit+".permits", "400")
		assert.Contains(t, checkUntil(t, b, "this is a workaround"), "the limit on calls to "+limit+" was never reached", "seed %d", seed)
		assert.Empty(t, incident.Tampered(r.settings()), "the check left the fault worse")
	}

	// Here goodput comes and goes with the breaker, so the check may also say "Not yet".
	incident := startAnswered(r, b, 5)
	r.set(t, "order."+incident.Resource+".permits", "400")
	r.set(t, "order."+incident.Resource+".breaker.enabled", "true")
	var recovery mystery.Recovery
	require.NoError(t, json.Unmarshal([]byte(r.lab(1, "mystery", "check", "--json")), &recovery))
	t.Log(recovery)
	assert.LessOrEqual(t, recovery.Goodput, incident.Streams[0].Rate+incident.Streams[1].Rate+incident.Streams[2].Rate)
	b.Await(`$('#recovery b') && !$('#recovery .good')`)
}

func aRestartIsNoMend(t *testing.T, r *room, b browsertest.Browser) {
	startAnswered(r, b, 7)
	b.Await(`$('#suspects [name="order.workers.wait"] + output')?.value === '1s'`)
	require.NoError(t, r.Kill("order"))
	require.NoError(t, r.Restart(t.Context(), "order"))
	b.Await(`text('#lost').includes('order restarted')`)
	b.Click("#recovered")
	b.Await(`/^Cannot tell[^]*order service restarted/.test(text('#recovery'))`)
	assert.Contains(t, r.lab(1, "mystery", "check"), "order service restarted")

	b.Click("#lost button")
	b.Await(`!$('#lost')`)
	require.Eventually(t, func() bool {
		_, answer := r.send("POST /api/mystery/check", "", withToken)
		return strings.Contains(answer, "No setting has changed")
	}, patience, tick)
	r.lab(0, "reset")
	b.Await(`$('#draw').checkVisibility()`)
}

func startAnswered(r *room, b browsertest.Browser, seed uint64) mystery.Incident {
	incident, name := mystery.Draw(seed), strconv.FormatUint(seed, 10)
	b.Click(`[value="mystery"]`)
	r.lab(0, "mystery", "--seed", name)
	r.lab(0, "mystery", "answer", incident.Resource, incident.Cause.Name)
	b.Await(`$('#incident-title').textContent === 'Mystery ` + name + `' && $('#answered').checkVisibility()`)
	return incident
}

func aMysteryIsReplaced(t *testing.T, r *room, b browsertest.Browser) {
	b.Click(`[value="labs"]`)
	predict(b, "tx-scope")
	b.Await(`text('#confirm').includes('Mystery 3 is in progress')`)
	b.Shoot("confirm", 0)
	b.Click("#confirm-no")
	b.Await(`!$('#confirm').open && $('#run').ariaBusy === 'false'`)
	assert.Contains(t, r.expect(http.StatusOK, "GET /api/state", ""), `"kind":"mystery"`)
	b.Click("#lesson .top button")

	b.Click(`[value="mystery"]`)
	for _, button := range []string{"#reset", "#end-mystery"} {
		b.Click(button)
		b.Await(`$('#confirm').open`)
		r.lab(0, "mystery", "--seed", "3") // the same seed again, while the question is open
		b.Is(`$('#confirm-question').textContent = ''`)
		b.Click("#confirm-yes")
		b.Await(`$('#confirm').open && text('#confirm').includes('Mystery 3 is in progress')`)
		b.Click("#confirm-no")
		b.Await(`$('` + button + `').ariaBusy === 'false' && $('#guess').checkVisibility()`)
		assert.Contains(t, r.expect(http.StatusOK, "GET /api/state", ""), `"kind":"mystery"`, "an old yes ended a newer mystery")
	}
	assert.True(t, b.Is(`$('#resource').value === '' && $('#cause').value === '' && !text('#meaning') && !$('#recovery').textContent`))
	b.Do(chromedp.Navigate(browsertest.Eval[string](b, `location.href`)))
	b.Await(`$('#guess').checkVisibility()`)

	b.Click(`[value="labs"]`)
	predict(b, "tx-scope")
	b.Click("#confirm-yes")
	b.Await(`text('#run-name') === 'Running tx-scope'`)
	assert.Contains(t, r.expect(http.StatusOK, "GET /api/state", ""), `"mystery":null`)
}
