package course_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/browsertest"
	"headroom/loadtest/internal/course"
	"headroom/loadtest/internal/lesson"
	"headroom/loadtest/internal/spec"
)

// checkGuess uses only the keyboard, and leaves the answer open.
func checkGuess(t *testing.T, b browsertest.Browser, lab *spec.Lab) {
	_, right := lab.Ballot()
	b.Press(fmt.Sprintf(`.guess input[value="%d"]`, right), " ")
	hidden := browsertest.Eval[string](b, `text('main')`)
	assert.Contains(t, hidden, "from a recording")
	assert.NotContains(t, hidden, lab.Answer)
	assert.Equal(t, []string{"The story", "The experiment", "The question"}, browsertest.Eval[[]string](b,
		`$$('h2, .chart, .card, .feedback').filter((e) => e.checkVisibility()).map((e) => e.innerText)`))

	b.Do(chromedp.KeyEvent(kb.Tab + kb.Enter))
	b.Await(`$('#reveal').open`)
	assert.Equal(t, "✓ Your guess is right. The right choice is “"+lab.Choices[0]+"”.", browsertest.Eval[string](b, `text('.feedback')`))
	assert.Equal(t, lab.Answer, browsertest.Eval[string](b, `text('.answer')`))

	b.Press(`.guess :checked`, kb.ArrowDown)
	assert.Regexp(t, `^✗ Your guess is not right\. The right choice`, browsertest.Eval[string](b, `text('.feedback')`))
}

func checkSlides(t *testing.T, b browsertest.Browser, lab *spec.Lab) {
	b.Do(chromedp.EmulateViewport(1280, 720))
	b.Press("#present", kb.Enter)
	b.Await(`location.hash === '#slide-1'`)
	assert.Equal(t, lab.Title, browsertest.Eval[string](b, `text('h1')`))

	assert.Empty(t, browsertest.Eval[[]string](b, `(() => {
		const faults = [], main = $('main'), count = Number(text('#position').split('/')[1]);
		let unseen = $$('.idea :is(p, li, tr, label, pre > span, .plot, .card)');
		for (let n = 1; n <= count; n++) {
			if (n > 1) $('#forward').click();
			unseen = unseen.filter((e) => !e.checkVisibility());
			if (main.scrollHeight > main.clientHeight || main.scrollWidth > main.clientWidth) faults.push('slide ' + n + ' does not fit');
			if ($$('.idea').filter((e) => e.checkVisibility()).length !== 1) faults.push('slide ' + n + ' is not one idea');
		}
		return [...faults, ...unseen.map((e) => 'on no slide: ' + e.textContent)];
	})()`))
}

func checkSlideControls(t *testing.T, b browsertest.Browser, labs []*spec.Lab) {
	files, err := course.Files()
	require.NoError(t, err)
	server := httptest.NewServer(http.StripPrefix("/any/path", http.FileServerFS(files)))
	defer server.Close()
	at := func(lab *spec.Lab, slide string) string {
		return fmt.Sprintf(`location.pathname === '/any/path/%s' && /^%s$/.test(location.hash) && text('#position')`, lesson.LabPath(lab.Name), slide)
	}

	b.Do(chromedp.EmulateViewport(1280, 720), chromedp.Navigate(server.URL+"/any/path/"+lesson.LabPath(labs[0].Name)+"#slide-2"))
	b.Await(at(labs[0], "#slide-2") + `.startsWith('2 /') && text('main').startsWith('The story')`)
	b.Do(chromedp.KeyEvent(kb.ArrowRight))
	b.Await(at(labs[0], "#slide-3"))
	b.Click("#back")
	b.Await(at(labs[0], "#slide-2"))

	b.Do(chromedp.KeyEvent(kb.Escape))
	b.Await(`location.hash === '' && $('#question').checkVisibility() && !$('#answer').checkVisibility()`)

	b.Click("#present")
	b.Do(chromedp.KeyEvent(kb.End + kb.ArrowRight))
	b.Await(at(labs[1], "#slide-1"))
	b.Do(chromedp.KeyEvent(kb.ArrowLeft))
	b.Await(at(labs[0], `#slide-\d\d+`))
}
