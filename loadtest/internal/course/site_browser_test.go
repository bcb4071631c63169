package course_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/browsertest"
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
