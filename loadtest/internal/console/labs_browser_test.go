package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/browsertest"
	"headroom/loadtest/internal/labfile"
)

const (
	withToken = "Authorization: Bearer sesame"
	// shortLab is run to its end, so it is among the quickest.
	shortLab = "pool-deadlock"
)

// predict opens a lab, picks the first choice and presses Run.
func predict(b browsertest.Browser, lab string) {
	b.Click(`#lab-list [name="` + lab + `"]`)
	b.Click(`#lesson [name="prediction"]`)
	b.Click("#run")
}

func TestUnderLoadALearnerRunsLabsAndSolvesAMystery(t *testing.T) {
	r := openRoom(t, "HEADROOM_CONSOLE_TOKEN=sesame")
	tab := browsertest.Open(t, r.url+"/?tab=labs#token=sesame")
	tab.Await(`$('#lab-list button')?.checkVisibility() && location.hash === '' && location.search === '?tab=labs'`)

	for _, step := range []struct {
		name string
		run  func(*testing.T, *room, browsertest.Browser)
	}{
		{"every lab has code and working links", everyLabHasCodeAndLinks},
		{"the hints follow the opening demo", theHintsFollowTheDemo},
		{"a run shows progress, is asked about, and stops", aRunIsWatchedAndStopped},
		{"a result stays reachable", aResultStaysReachable},
		{"a limit that is never reached is no mend", aLimitMustBeReached},
		{"a restart of order is no mend", aRestartIsNoMend},
		{"a wrong answer and a workaround are explained", aMysteryIsAnsweredAndMended},
		{"a mystery is asked about, and the next has no answer", aMysteryIsReplaced},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.run(t, r, tab.For(t)) }) {
			return
		}
	}
}

func everyLabHasCodeAndLinks(t *testing.T, r *room, b browsertest.Browser) {
	labs, err := labfile.BuiltIn()
	require.NoError(t, err)
	links := map[string]bool{}
	for _, lab := range labs {
		require.True(t, b.Is(`$('#lab-list [name="`+lab.Name+`"]').click() ?? true`))
		b.Await(`$('#lesson a[href$="labs/` + lab.Name + `.html"]')`)
		assert.True(t, b.Is(`$('#lesson-code pre').textContent && !$('#lesson-code').open && !/The fix|lab run/.test(text('#lesson'))`), lab.Name)
		for _, link := range browsertest.Eval[[]string](b, `$$('#lesson a').filter((a) => a.origin === location.origin).map((a) => a.pathname + a.hash)`) {
			links[link] = true
		}
	}
	assert.True(t, b.Is(`getComputedStyle($('#lesson-code pre')).whiteSpace === 'pre-wrap'`), "the code has its styles")
	for link := range links {
		path, anchor, _ := strings.Cut(link, "#")
		status, page := r.send("GET "+path, "", "Host: lab")
		assert.Equal(t, http.StatusOK, status, link)
		assert.True(t, anchor == "" || strings.Contains(page, `id="`+anchor+`"`), link)
	}
	b.Do(chromedp.Navigate(r.url + "/course/"))
	assert.True(t, b.Is(`$('style').sheet`), "the policy lets the course have its styles")
	b.Do(chromedp.Navigate(r.url + "/course/recipes/bulkhead.html"))
	assert.True(t, b.Is(`$('.listing button')`), "the policy lets the course copy its listings")
	b.Do(chromedp.Navigate(r.url + "/?tab=labs"))
}

func aRunIsWatchedAndStopped(t *testing.T, r *room, b browsertest.Browser) {
	predict(b, "tx-scope")
	b.Await(`/^Variant 1 of \d, /.test(text('#run-step')) && $('#run-progress').value > 0`)
	b.Shoot("running", 0)

	for route, body := range map[string]string{"POST /api/labs/workers": `{"prediction":0}`, "POST /api/mystery": `{}`, "POST /api/reset": ``} {
		assert.Contains(t, r.expect(http.StatusPreconditionRequired, route+"?agreed=", body, withToken), "tx-scope is running")
		r.expect(http.StatusPreconditionRequired, route+"?agreed="+url.QueryEscape("The lab workers is running."), body, withToken)
	}
	r.expect(http.StatusConflict, "POST /api/mystery", `{}`, withToken) // a client that does not want to be asked
	assert.Contains(t, r.expect(http.StatusConflict, "PUT /api/load", `{"reads":1}`, withToken), "tx-scope is running")

	for _, button := range []string{"#reset", "#stop-run"} {
		b.Click(button)
		b.Await(`$('#confirm').open && text('#confirm').includes('tx-scope is running')`)
		b.Click("#confirm-no")
		b.Await(`$('` + button + `').ariaBusy === 'false'`)
	}
	assert.Contains(t, r.expect(http.StatusOK, "GET /api/state", ""), `"running":"tx-scope"`)

	b.Click("#stop-run")
	b.Click("#confirm-yes")
	b.Await(`text('#last-run').includes('tx-scope was stopped') && !$('#stop-run').checkVisibility()`)
	assert.Contains(t, r.expect(http.StatusOK, "GET /api/state", ""), `"running":""`)
}

func aResultStaysReachable(t *testing.T, r *room, b browsertest.Browser) {
	const shown = `$('#lesson').open && text('#verdict').includes('You said: ') && $('#lesson iframe').contentDocument?.querySelector('table')`
	other := browsertest.Open(t, r.url+"/?tab=labs")
	predict(b, shortLab)
	b.Await(`text('#run-step').startsWith('Variant 2 of ')`)
	require.Eventually(t, func() bool { _, state := r.send("GET /api/state", ""); return strings.Contains(state, `"running":""`) }, 2*patience, tick)
	b.Await(shown)
	b.Shoot("verdict", 0)
	other.Await(`text('#last-run').includes('Show the result')`)
	assert.True(t, other.Is(`location.search === '?tab=labs'`), "the result covers a browser that did not start the run")
	other.Click("#last-run a")
	other.Await(`$('#lesson iframe') && !$('#verdict')`)
	verdict := browsertest.Eval[string](b, `text('#verdict')`)
	address := browsertest.Eval[string](b, `location.search`)
	require.Regexp(t, `^\?tab=labs&result=`+shortLab, address)

	assert.Equal(t, r.url+"/reports/"+strings.TrimPrefix(address, "?tab=labs&result=")+".html", browsertest.Eval[string](b, `$('#lesson iframe').src`), "the result is the whole report")

	b.Click("#lesson .top button")
	b.Await(`location.search === '?tab=labs' && text('#last-run').includes('Show the result')`)
	require.True(t, b.Is(`history.back() ?? true`))
	b.Await(shown)

	// A console that has started again knows only what was saved.
	require.NoError(t, r.child.Stop(syscall.SIGTERM, patience))
	r.attach()
	b.Do(chromedp.Navigate(r.url + "/?tab=labs&lab=" + shortLab))
	b.Click("#saved-results a")
	b.Await(shown)
	b.Do(chromedp.Navigate(r.url + "/" + address))
	b.Await(shown)
	assert.Equal(t, verdict, browsertest.Eval[string](b, `text('#verdict')`))

	b.Do(chromedp.Navigate(r.url + "/?tab=labs&result=lost-20260101-000000"))
	b.Await(`text('#lesson').includes('no saved result')`)
	b.Click("#lesson .top button")
}
