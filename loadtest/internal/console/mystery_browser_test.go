package console_test

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/browsertest"
)

// checkUntil checks again while a backlog or a busy machine keeps goodput low, as a learner would.
func checkUntil(t *testing.T, b browsertest.Browser, headline string) string {
	const mostChecks = 6
	var said string
	for range mostChecks {
		b.Click("#recovered")
		b.Await(`$('#recovered').ariaBusy === 'false' && text('#recovery').includes('At the last check')`)
		if said = browsertest.Eval[string](b, `text('#recovery')`); !b.Is(`/Not yet|Cannot tell/.test(text('#recovery'))`) {
			break
		}
	}
	require.Contains(t, said, headline)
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

	r.expect(http.StatusOK, "PATCH /api/settings", `{"order.sessions.ttl":"10m"}`, withToken)
	assert.Contains(t, checkUntil(t, b, "this is a workaround"), "still holds the lock")
	b.Shoot("workaround", 0)

	r.expect(http.StatusOK, "PATCH /api/settings", `{"order.sessions.mode":"single_flight"}`, withToken)
	assert.Contains(t, checkUntil(t, b, "✓ Mended"), "order.sessions.mode=single_flight")
	b.Shoot("mended", 0)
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
