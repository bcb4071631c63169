package console_test

import (
	"net/http"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/browsertest"
	"headroom/loadtest/internal/stack"
)

// dragAwayAndBack lets a slider go where it began, for which the browser reports no change.
func dragAwayAndBack(b browsertest.Browser, name string) {
	slider := `$('[name="` + name + `"]')`
	b.Is(slider + `.scrollIntoView({block: 'center'})`)
	before := browsertest.Eval[string](b, slider+`.value`)
	at := browsertest.Eval[struct{ Thumb, End, Y float64 }](b, `((e, box = e.getBoundingClientRect()) =>
		({thumb: box.left + 8 + (box.width - 16) * e.value / e.max, end: box.right - 2, y: box.top + box.height / 2}))(`+slider+`)`)
	b.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, at.Thumb, at.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at.End, at.Y, chromedp.ButtonLeft))
	b.Await(slider + `.value !== '` + before + `'`)
	b.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at.Thumb, at.Y, chromedp.ButtonLeft))
	b.Await(slider + `.value === '` + before + `'`)
	b.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, at.Thumb, at.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

// postmaster returns the main process of the PostgreSQL that the room started.
func (r *room) postmaster(t *testing.T) (pid int) {
	require.NoError(t, r.WithDatabase(t.Context(), func(conn *pgx.Conn) error {
		return conn.QueryRow(t.Context(), `SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)::int`).Scan(&pid)
	}))
	require.Greater(t, pid, 1)
	return pid
}

func TestBehindItsTokenThePageKeepsNothingThatHasStoppedBeingTrue(t *testing.T) {
	r := openRoom(t, "HEADROOM_CONSOLE_TOKEN=sesame")
	page := browse(t, r.url)
	const clean = `text('#status') === 'Live' && text('#message') === '' && !$('.knob.changed') && $$('.reason').every((e) => !e.textContent)`

	t.Run("a refusal goes when the token is given", func(t *testing.T) {
		b := page.For(t)
		b.Click("#reset")
		b.Await(`text('#message').includes('token') && $('[name="reads"]').disabled`)
		awaitReadings(b)
		b.Press("#token", "sesame"+kb.Enter)
		b.Await(clean + ` && $('#unlock').hidden && !$('[name="reads"]').disabled`)
	})

	t.Run("a phone has a way down to the controls", func(t *testing.T) {
		b := page.For(t)
		assert.False(t, b.Is(`$('#to-panels').checkVisibility()`))
		b.Do(chromedp.EmulateViewport(390, 800))
		defer b.Do(chromedp.EmulateViewport(1280, 720))
		b.Click("#to-panels")
		b.Await(`$('#first-lesson').getBoundingClientRect().bottom < innerHeight && document.activeElement.value === 'controls'`)
	})

	t.Run("a restart is named though no setting was lost", func(t *testing.T) {
		b := page.For(t)
		require.NoError(t, r.Kill("order"))
		require.NoError(t, r.Restart(t.Context(), "order"))
		b.Await(`text('#status') === '⚠ order just restarted. Live'`)
		b.Shoot("restarted", 0)
		b.Click("#reset")
		b.Await(clean)
	})

	t.Run("a restart of PostgreSQL is named", func(t *testing.T) {
		b := page.For(t)
		require.NoError(t, r.Restart(t.Context(), stack.PostgresProcess))
		b.Await(`text('#status') === '⚠ PostgreSQL just restarted. Live'`)
		b.Click("#reset")
		b.Await(clean)
	})

	t.Run("a paused database is named, and its diagnosis goes when it is back", func(t *testing.T) {
		b := page.For(t)
		pid := r.postmaster(t)
		require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
		defer syscall.Kill(pid, syscall.SIGCONT) //nolint:errcheck // it is only for a test that failed
		b.Click("#diagnose")
		b.Await(`text('#status').includes('PostgreSQL does not answer') && text('#message').includes('PostgreSQL does not answer')`)
		require.NoError(t, syscall.Kill(pid, syscall.SIGCONT))
		b.Await(clean)
	})

	t.Run("a slider that was dragged away and back follows the stack", func(t *testing.T) {
		b := page.For(t)
		r.expect(http.StatusOK, "PUT /api/load", `{"reads":4}`, withToken)
		b.Await(shows("reads", "4"))
		dragAwayAndBack(b, "reads")
		r.lab(0, "reset")
		b.Await(clean + ` && ` + shows("reads", "0"))
	})

	t.Run("a reset takes refused text away, even under the cursor", func(t *testing.T) {
		b := page.For(t)
		const box = `#every [name="payment.latency"]`
		b.Press("#filter", "payment latency")
		b.Press(box, "soon"+kb.Enter)
		b.Await(`text('` + box + ` + .reason')`)
		r.expect(http.StatusOK, "POST /api/reset", "", withToken)
		b.Await(clean + ` && $('` + box + `').value === '` + r.settings()["payment.latency"] + `'`)
		b.Is(`$('#filter').select()`)
		b.Press("#filter", kb.Backspace)
	})

	t.Run("p95 is close to the time that calls take", func(t *testing.T) {
		b := page.For(t)
		r.set(t, "payment.latency", "600ms")
		r.expect(http.StatusOK, "PUT /api/load", `{"checkout":10}`, withToken)
		b.Await(`/\b6[0-6]\d ms/.test(text('[data-stream="checkout"] .latency'))`)
	})

	t.Run("a breaker that no call meets is neither shown nor blamed", func(t *testing.T) {
		b := page.For(t)
		r.set(t, "shipping.error_rate", "1")
		r.expect(http.StatusOK, "PUT /api/load", `{"summaries":20}`, withToken)
		b.Await(`text('[data-gate="order.shipping"]').includes('BREAKER OPEN')`)
		b.Click("#reset")
		b.Await(clean + ` && !text('#path').includes('BREAKER OPEN')`)
		assert.NotContains(t, r.expect(http.StatusOK, "GET /api/diagnosis", ""), "failing_dependency")
	})

	t.Run("errors go when the console is back on its port, and the token still works", func(t *testing.T) {
		b := page.For(t)
		require.NoError(t, r.child.Stop(syscall.SIGTERM, patience))
		b.Await(`text('#status').includes('Reconnecting')`)
		b.Click("#diagnose")
		b.Press(`[name="order.pool.size"]`, kb.ArrowRight)
		b.Await(`text('#message').includes('did not answer') && text('#usual').includes('did not answer')`)
		r.attach()
		b.Await(clean + ` && ` + shows("order.pool.size", "32"))
		b.Press(`[name="order.pool.size"]`, kb.ArrowRight)
		b.Await(`text('[data-gate="order.db"]').includes('of 40')`)
	})

	t.Run("a lesson's errors go when the console is back", func(t *testing.T) {
		b := page.For(t)
		b.Click(`[value="labs"]`)
		b.Click(`#lab-list [name="tx-scope"]`)
		b.Click(`#lesson [name="prediction"]`)
		require.NoError(t, r.child.Stop(syscall.SIGTERM, patience))
		b.Click("#run")
		b.Await(`text('#lesson').includes('did not answer')`)
		r.attach()
		b.Await(`!text('#lesson').includes('did not answer') && $('#lesson [name="prediction"]').checked`)
		b.Click("#lesson .top button")

		require.NoError(t, r.child.Stop(syscall.SIGTERM, patience))
		b.Click(`#lab-list [name="tx-scope"]`)
		b.Await(`text('#lesson').includes('did not answer')`)
		r.attach()
		b.Await(`!text('#lesson').includes('did not answer') && $('#run')?.checkVisibility()`)
	})
}
