package console_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/browsertest"
	"headroom/loadtest/internal/catalog"
)

func browse(t *testing.T, url string) browsertest.Browser {
	b := browsertest.Open(t, url)
	b.Await(`text('#status') === 'Live'`)
	return b
}

// goodputOver is a condition on the goodput of all streams together.
func goodputOver(rate int) string {
	return fmt.Sprintf(`$$('.stream .goodput').reduce((sum, e) => sum + (parseInt(e.innerText) || 0), 0) > %d`, rate)
}

// nothingIsCut holds if every card's text is inside the card, and the page does not scroll sideways.
const nothingIsCut = `document.documentElement.scrollWidth <= innerWidth && $$('.gate .line > *, .stream .line > *').every((e) =>
	!e.checkVisibility() || e.scrollWidth <= e.clientWidth + 1 && e.getBoundingClientRect().right <= e.closest('article').getBoundingClientRect().right)`

func TestUnderLoadAPresenterFillsThePoolAndDrainsItByKeyboard(t *testing.T) {
	r := openRoom(t, "HEADROOM_CONSOLE_TOKEN=sesame")
	b := browse(t, r.url+"/#token=sesame")
	assert.True(t, b.Is(`location.hash === '' && document.documentElement.scrollHeight <= 720 && $('#path').scrollHeight <= $('#path').clientHeight`))
	const pool = `[data-gate="order.db"]`
	const reads = `[data-stream="reads"]`

	b.Press("#first-lesson", kb.Enter)
	b.Await(`text('` + pool + `').includes('of 10') && text('#step').includes('watch the reads') && ` + goodputOver(110))
	b.Await(`$$('.stream h3').map((e) => e.innerText).join() === 'checkout,reads,summaries'`)
	b.Shoot("calm", 15*time.Second)

	b.Press(`[name="payment.latency"]`, strings.Repeat(kb.ArrowRight, 2))
	b.Await(`/FULL[^]*10 of 10[^]*\d\d waiting/.test(text('` + pool + `'))`)
	require.Eventually(t, func() bool { return r.settings()["payment.latency"] == "200ms" }, patience, tick)
	b.Await(`$('` + reads + `.poor') && text('` + reads + ` .goodput').endsWith('of 20/s') && /\d{3} ms|\d s/.test(text('` + reads + ` .latency'))`)
	assert.True(t, b.Is(`$('`+reads+`').getBoundingClientRect().bottom <= 720`))
	b.Press("#diagnose", kb.Enter)
	b.Await(`text('#message').includes('spent waiting for payment')`)
	b.Shoot("full", 12*time.Second)

	b.Press(`[name="order.checkout.mode"]`, kb.ArrowUp)
	b.Await(`!text('` + pool + `').includes('waiting') && !$('` + reads + `.poor') && ` + goodputOver(110))
	b.Await(`text('#bar').trim() === 'Diagnose'`) // the diagnosis goes with the fault

	require.NoError(t, r.Patch(t.Context(), map[string]string{"order.payment.permits": "2"}))
	b.Click("#every-gate")
	for _, width := range []int64{390, 700, 1000, 1280} {
		b.Do(chromedp.EmulateViewport(width, 720))
		b.Await(`/^payment[^]*of 2[^]*FULL[^]*✕ \d+/.test(text('[data-gate="order.payment"]')) && ` + nothingIsCut)
	}
	for gate, group := range map[string]string{"order.sessions": "inside", "order.outbound": "bulkheads", "auth.cpu": "providers"} {
		assert.True(t, b.Is(fmt.Sprintf(`$('[data-gate="%s"]').offsetLeft === $('#%s h2').offsetLeft`, gate, group)), "%s is not under %s", gate, group)
	}
	assert.True(t, b.Is(`$('#tools [data-gate="tools.file_scan"]').checkVisibility()`))
	b.Shoot("every-gate", 0)

	b.Click("#reset")
	b.Await(`text('#status') === 'Live' && text('` + pool + `').includes('of 32')`)
	assert.Equal(t, catalog.Defaults(), r.settings())
	assert.True(t, b.Is(`performance.getEntriesByType('resource').every(({name}) => name.startsWith(location.origin))`))
}
