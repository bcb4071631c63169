package console_test

import (
	"net/http"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/browsertest"
)

// awaitReadings returns once the page has asked for its state twice more.
func awaitReadings(b browsertest.Browser) {
	b.Is(`performance.clearResourceTimings()`)
	b.Await(`performance.getEntriesByType('resource').filter(({name}) => name.endsWith('api/state')).length > 2`)
}

func (r *room) set(t *testing.T, name, value string) {
	require.NoError(t, r.Patch(t.Context(), map[string]string{name: value}))
}

// shows is a condition on the value beside a slider.
func shows(name, value string) string {
	return `$('[name="` + name + `"] + output').value === '` + value + `'`
}

func TestThePageSaysWhatIsTrueNow(t *testing.T) {
	r := openRoom(t)
	page := browse(t, r.url)

	t.Run("a restart's lost settings are named and can be set again", func(t *testing.T) {
		b := page.For(t)
		r.set(t, "order.pool.size", "10")
		b.Await(shows("order.pool.size", "10"))
		require.NoError(t, r.Kill("order"))
		b.Await(`text('#status').includes('order does not answer') && text('[data-gate="order.db"]').includes('NO ANSWER')`)
		require.NoError(t, r.Restart(t.Context(), "order"))
		b.Await(`text('#status') === '⚠ order just restarted. Live' && text('#lost').includes('order restarted and lost these settings: pool.size = 10.')`)
		b.Click("#lost button")
		b.Await(`!$('#lost') && ` + shows("order.pool.size", "10"))

		r.lab(0, "reset")
		b.Await(shows("order.pool.size", "32"))
		assert.False(t, b.Is(`$('#lost')`), "a reset is no loss")
	})

	t.Run("a reset from elsewhere clears every message", func(t *testing.T) {
		b := page.For(t)
		require.NoError(t, r.Kill("auth"))
		b.Press(`[name="reads"]`, kb.ArrowRight)
		b.Await(`text('#stopped').includes('The load stopped: auth did not answer')`)
		require.NoError(t, r.Restart(t.Context(), "auth"))
		b.Await(`/auth.* just restarted/.test(text('#status'))`)
		b.Click("#diagnose")
		b.Await(`$('#diagnose').ariaBusy === 'false' && text('#message')`)
		awaitReadings(b)
		r.expect(http.StatusOK, "POST /api/reset", "")
		b.Await(`text('#status') === 'Live' && text('#notices') === '' && text('#message') === ''`)
	})

	t.Run("the others obey while one service hangs", func(t *testing.T) {
		b := page.For(t)
		r.set(t, "inventory.latency", "50ms")
		b.Await(shows("inventory.latency", "50ms"))
		pid := r.Current().Services["inventory"].PID
		require.Positive(t, pid)
		require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
		defer syscall.Kill(pid, syscall.SIGCONT) //nolint:errcheck // it is only for a test that failed
		b.Await(`text('#status').includes('inventory does not answer')`)

		b.Press(`[name="order.pool.size"]`, kb.ArrowRight)
		b.Await(`text('[data-gate="order.db"]').includes('of 40')`)
		awaitReadings(b)
		assert.True(t, b.Is(shows("order.pool.size", "40")), "the slider went back")
		b.Click("#reset")
		b.Await(shows("order.pool.size", "32") + ` && /inventory did not answer.*other services were reset/.test(text('#message'))`)

		// Whether it reads the reset that it was sent is up to the system. If not, the page must say so.
		awaitReadings(b)
		require.NoError(t, syscall.Kill(pid, syscall.SIGCONT))
		b.Await(`text('#status') === 'Live' && text('#message') === '' && (text('#lost').includes('latency = 20ms') || ` + shows("inventory.latency", "20ms") + `)`)
	})

	t.Run("the filter matches words in names and help", func(t *testing.T) {
		b := page.For(t)
		const found = `$$('#knobs .knob').filter((e) => e.checkVisibility())`
		b.Press("#filter", "Pool size")
		b.Await(`/^order\.pool\.size[^]*largest number of database connections/.test(` + found + `[0].innerText)`)
		b.Is(`$('#filter').select()`)
		b.Press("#filter", "tomcat order")
		b.Await(found + `.map((e) => e.firstChild.innerText).join() === 'order.workers.limit'`)
		for words, name := range map[string]string{"bulkhead": "order.payment.permits", "Circuit breaker": "order.payment.breaker.enabled"} {
			b.Is(`$('#filter').select()`)
			b.Press("#filter", words)
			b.Await(found + `.some((e) => e.firstChild.innerText === '` + name + `')`)
		}
	})

	t.Run("a bad value stays, with its reason in view on a phone", func(t *testing.T) {
		b := page.For(t)
		b.Do(chromedp.EmulateViewport(390, 700))
		b.Is(`$('#filter').select()`)
		b.Press("#filter", "payment latency")
		const box = `#every [name="payment.latency"]`
		b.Is(`$('` + box + `').select()`)
		b.Press(box, "75"+kb.Enter)
		b.Await(`text('` + box + ` + .reason').includes('"75" is not') && $('` + box + ` + .reason').getBoundingClientRect().bottom <= innerHeight + 1`)
		r.set(t, "payment.latency", "60ms")
		awaitReadings(b)
		b.Do(chromedp.KeyEvent("m"))
		awaitReadings(b)
		b.Do(chromedp.KeyEvent("s" + kb.Enter))
		b.Await(`$('` + box + `').value === '75ms' && !text('` + box + ` + .reason')`)
		assert.Equal(t, "75ms", r.settings()["payment.latency"])
	})

	t.Run("it reconnects, and names background traffic", func(t *testing.T) {
		b := page.For(t)
		require.NoError(t, r.child.Stop(syscall.SIGTERM, patience))
		b.Await(`text('#status').includes('Reconnecting')`)
		r.attach("--traffic")
		b.Await(`text('#status') === 'Live' && text('.stream h3') === 'background traffic' && ` + goodputOver(0))
	})
}
