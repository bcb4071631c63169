package course_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/browsertest"
	"headroom/loadtest/internal/course"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/lesson"
	"headroom/loadtest/internal/spec"
)

// slideFaults lists the text on the screen that is too small or cut off, and whatever scrolls.
const slideFaults = `(() => {
	const faults = [], slide = $('.slide'), frame = slide.getBoundingClientRect();
	const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = document.createRange();
	while (texts.nextNode()) {
		const words = texts.currentNode.data.trim(), e = texts.currentNode.parentElement;
		if (!words || !e.checkVisibility()) continue;
		range.selectNode(texts.currentNode);
		const box = range.getBoundingClientRect(), size = parseFloat(getComputedStyle(e).fontSize) * (e.getScreenCTM?.().a ?? 1);
		if (box.width === 0) continue;
		if (size < 19.99) faults.push(size + ' px: ' + words);
		if (slide.contains(e) && (box.left < 0 || box.top < 0 || box.right > frame.right || box.bottom > frame.bottom)) faults.push('cut off: ' + words);
	}
	for (const e of [document.documentElement, slide, ...$$('.slide *').filter((e) => e instanceof HTMLElement && getComputedStyle(e).overflow !== 'visible')]) {
		if (e.scrollHeight > e.clientHeight + 1 || e.scrollWidth > e.clientWidth + 1) faults.push('scrolls: ' + e.tagName + '.' + e.className);
	}
	if (!$('.slide :is(p, li, label, pre, svg, canvas)')) faults.push('empty');
	return faults;
})()`

func TestSlidesInChromium(t *testing.T) {
	labs, err := labfile.BuiltIn()
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, course.Write(dir))
	browser := browsertest.Open(t, "about:blank")

	for _, lab := range labs {
		t.Run(lab.Name, func(t *testing.T) {
			b := browser.For(t)
			want := []string{lab.Title, "The question", "The recorded run", "The answer", "The tempting fix", "The fix", "The flaw and its fix", "What it costs", "In Spring"}
			headings := checkSlides(t, b, filepath.Join(dir, lesson.LabPath(lab.Name)))
			if b.Is(`$('#play')`) {
				want = slices.Insert(want, 2, "The moving picture")
			}
			assert.Equal(t, want, headings)
		})
	}
	t.Run("front", func(t *testing.T) {
		assert.Contains(t, checkSlides(t, browser.For(t), filepath.Join(dir, lesson.FrontPath)), "If you have one hour")
	})
	t.Run("controls", func(t *testing.T) { checkSlideControls(t, browser.For(t), labs) })
}

// checkSlides goes through the slides of a page, and returns their headings.
func checkSlides(t *testing.T, b browsertest.Browser, file string) (headings []string) {
	b.Do(chromedp.Navigate("file://" + file + "#slide-1"))
	b.Await(`$('.slide')`)
	for n := range browsertest.Eval[int](b, `Number(text('#position').split('/')[1])`) {
		if n > 0 {
			b.Do(chromedp.KeyEvent(kb.PageDown))
		}
		b.Await(fmt.Sprintf(`location.hash === '#slide-%d'`, n+1))
		assert.Empty(t, browsertest.Eval[[]string](b, slideFaults), "slide %d", n+1)
		headings = append(headings, browsertest.Eval[string](b, `text('.slide :is(h1, h2)')`))
		b.Shoot(fmt.Sprintf("%s-%d", filepath.Base(file), n+1), 0)
	}
	return headings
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
	b.Await(at(labs[0], "#slide-2") + `.startsWith('2 /') && text('main').startsWith('The question')`)
	b.Do(chromedp.KeyEvent(kb.ArrowRight))
	b.Await(at(labs[0], "#slide-3"))
	b.Click("#back")
	b.Await(at(labs[0], "#slide-2"))

	b.Do(chromedp.KeyEvent(kb.Escape))
	b.Await(`location.hash === '' && $('#question').checkVisibility() && !$('#answer').checkVisibility()`)
	assert.True(t, b.Is(`$('#question .guess') && !$('#deck')`), "the page has its choices back")

	b.Click("#present")
	b.Do(chromedp.KeyEvent(kb.End + kb.ArrowRight))
	b.Await(at(labs[1], "#slide-1"))
	b.Do(chromedp.KeyEvent(kb.ArrowLeft))
	b.Await(at(labs[0], `#slide-\d+`) + `.match(/^(\d+) \/ \1$/)`)
}
