// Package browsertest drives real Chromium, for the tests of reports, the site and the console.
package browsertest

import (
	"context"
	"flag"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const patience, tick = time.Minute, 50 * time.Millisecond

var shots = flag.String("shots", "", "save screenshots in this folder")

// Browser is one tab. In its scripts, $ finds an element, $$ finds all, and text reads one.
type Browser struct {
	t   *testing.T
	ctx context.Context
}

// Open starts Chromium at the size of a projector, until the test ends.
func Open(t *testing.T, url string) Browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it will not start as root without this
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(options, chromedp.WSURLReadTimeout(patience))...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 720), chromedp.Navigate(url)), "this test needs Chromium or Chrome")
	return Browser{t, ctx}
}

// For returns the same tab, with failures reported to a subtest.
func (b Browser) For(t *testing.T) Browser { return Browser{t, b.ctx} }

// Context is the tab's, for what chromedp offers beyond these methods.
func (b Browser) Context() context.Context { return b.ctx }

// Do runs the actions in order.
func (b Browser) Do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, actions...))
}

// Eval returns the value of an expression.
func Eval[T any](b Browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](`{
		const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)], text = (s) => $(s)?.innerText ?? '';
		(`+expression+`) }`))
	require.NoError(b.t, err)
	return value
}

// Is reports whether a condition holds now.
func (b Browser) Is(condition string) bool { b.t.Helper(); return Eval[bool](b, `!!(`+condition+`)`) }

// Await fails the test, with the page's text, if a condition does not come to hold.
func (b Browser) Await(condition string) {
	b.t.Helper()
	for start := time.Now(); !b.Is(condition); time.Sleep(tick) {
		if time.Since(start) > patience {
			require.FailNow(b.t, "never: "+condition, Eval[string](b, `document.body.innerText`))
		}
	}
}

// Click clicks an element, once it is visible.
func (b Browser) Click(selector string) { b.t.Helper(); b.Do(chromedp.Click(chromedp.CSS(selector))) }

// Press types into an element.
func (b Browser) Press(selector, keys string) {
	b.t.Helper()
	b.Do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

// Shoot saves a picture after a wait, if the test was run with -shots.
func (b Browser) Shoot(name string, after time.Duration) {
	if *shots != "" {
		time.Sleep(after)
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		require.NoError(b.t, err)
		require.NoError(b.t, os.WriteFile(filepath.Join(*shots, name+".png"), picture, 0o600))
	}
}

// CheckPage opens a file at the width of a phone, and checks that it fits and that its links lead somewhere.
func (b Browser) CheckPage(address string) {
	b.Do(chromedp.EmulateViewport(390, 800), chromedp.Navigate(address))
	assert.True(b.t, b.Is(`document.documentElement.scrollWidth <= innerWidth`), "%s is wider than a phone", address)
	b.CheckTables()

	// A link to the web is the reader's to follow. Anything else that the page names must be a file.
	for _, target := range Eval[[]string](b, `[...new Set([
		...$$('a[href]').map((a) => a.href).filter((href) => !href.startsWith('http')),
		...$$('[src], link:not([href^="data:"])').map((e) => e.src ?? e.href),
		...performance.getEntriesByType('resource').map((entry) => entry.name)])]`) {
		link, err := url.Parse(target)
		require.NoError(b.t, err)
		require.Equal(b.t, "file", link.Scheme, target)
		text, err := os.ReadFile(link.Path)
		assert.NoError(b.t, err, "a link of %s", address)
		assert.True(b.t, link.Fragment == "" || strings.Contains(string(text), ` id="`+link.Fragment+`"`), "%s links to %s", address, target)
	}
}

// CheckTables checks that no cell of a table is cut off, or lies beyond the edge of its table or of the screen.
func (b Browser) CheckTables() {
	b.t.Helper()
	assert.Empty(b.t, Eval[[]string](b, `$$('th, td').filter((cell) => cell.checkVisibility() && (cell.scrollWidth > cell.clientWidth + 1 ||
		cell.getBoundingClientRect().right > Math.min(innerWidth, cell.closest('table').getBoundingClientRect().right) + 1))
		.map((cell) => document.title + ': ' + cell.innerText)`), "cells that are cut off")
}

// EmulateMedia shows the page as on "print", or with "" as on a screen.
func (b Browser) EmulateMedia(media string) {
	_, err := chromedp.Call(b.Context(), emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: media})
	require.NoError(b.t, err)
}
