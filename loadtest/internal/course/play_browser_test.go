package course_test

import (
	"fmt"
	"math"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/browsertest"
	"headroom/loadtest/internal/course"
	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/lesson"
	"headroom/loadtest/internal/spec"
)

// setControl is a function for the page, which does to a control what a reader's hand does.
const setControl = `((control, value) => { control.value = value; control.dispatchEvent(new Event('input')); })`

func TestTheSimulationInChromium(t *testing.T) {
	labs, err := labfile.BuiltIn()
	require.NoError(t, err)
	dir := filepath.Join(t.TempDir(), "course")
	require.NoError(t, course.Write(dir))
	browser, site := browsertest.Open(t, "about:blank"), "file://"+dir+"/"

	for _, lab := range labs {
		if lab.Play == nil {
			continue
		}
		t.Run(lab.Name, func(t *testing.T) {
			b := browser.For(t)
			b.Do(chromedp.Navigate(site + lesson.LabPath(lab.Name) + "?variant=" + lab.Variants[0].Name))
			b.Await(`$('#play.ready')?.checkVisibility()`)
			b.Shoot("play-"+lab.Name, 0)
			assert.False(t, b.Is(`$('#play-verdict.met')`), "the challenge is met before the reader does anything")
			checkAgreement(t, b, lab)
			checkChallenge(t, b, lab)
		})
	}
	t.Run("on a phone, by keyboard", func(t *testing.T) { checkPlayer(t, browser.For(t), site+lesson.FrontPath) })
	t.Run("an unused gate", func(t *testing.T) { checkUnusedGate(t, browser.For(t), site+lesson.LabPath("workers")) })
}

// checkAgreement holds each stream of each simulated variant, in each window, to its recording.
func checkAgreement(t *testing.T, b browsertest.Browser, lab *spec.Lab) {
	recorded, err := diagnose.Recorded(lab)
	require.NoError(t, err)
	for i, v := range recorded.Variants {
		b.Do(chromedp.Focus(chromedp.CSS(fmt.Sprintf(`[name=play-variant][value=%q]`, v.Name))), chromedp.KeyEvent(" "))
		if kind := browsertest.Eval[string](b, `text('#play-kind')`); kind != "This is a simulation." {
			assert.Positive(t, i, "the player must open with a simulation")
			assert.Contains(t, kind, "This is the recording.")
			assert.False(t, b.Is(`$('#play-rows td:nth-child(2)[data-goodput]')`), "%s has simulated figures", v.Name)
			t.Logf("%s: %s", v.Name, kind)
			continue
		}
		var worst float64
		for _, w := range v.Windows {
			rows := browsertest.Eval[[][]float64](b, fmt.Sprintf(`%s($('#play-window'), %q),
				$$('#play-rows tr').map((row) => [...row.querySelectorAll('td')].map((cell) => Number(cell.dataset.goodput)))`, setControl, w.Name))
			require.Len(t, rows, len(w.Streams))
			var offered, apart float64
			for j, s := range w.Streams {
				assert.InDelta(t, s.Goodput, rows[j][1], 1e-9, "the measured goodput of %s", s.Name)
				offered, apart = offered+s.Offered, apart+math.Abs(rows[j][0]-s.Goodput)
			}
			assert.LessOrEqual(t, apart, 0.1*offered, "%s in %s: simulated and measured are %v", v.Name, w.Name, rows)
			worst = max(worst, apart/max(offered, 1))
		}
		t.Logf("%s: out by at most %.1f%% of the offered load", v.Name, 100*worst)
	}
}

// checkChallenge looks for a variant, and a position of one more slider, that meet the challenge.
func checkChallenge(t *testing.T, b browsertest.Browser, lab *spec.Lab) {
	assert.True(t, b.Is(`(() => {
		const { sliders, challenge } = JSON.parse($('#play-data').textContent), set = `+setControl+`;
		const control = (slider) => $('#play-slider-' + sliders.indexOf(slider));
		const [given, free] = [true, false].map((is) => sliders.filter(({ name }) => name in challenge.with === is));
		const tries = [[], ...free.flatMap((slider) => Array.from({ length: 21 }, (_, i) => [slider, slider.from + (slider.to - slider.from) * i / 20]))];
		return $$('[name=play-variant]').reverse().some((variant) => tries.some(([slider, value]) => {
			variant.dispatchEvent(new Event('input'));
			given.forEach((other) => set(control(other), challenge.with[other.name]));
			if (slider) set(control(slider), value);
			return $('#play-verdict.met');
		}));
	})()`), "nothing meets the challenge %q", lab.Play.Challenge.Text)
}

func checkPlayer(t *testing.T, b browsertest.Browser, address string) {
	rows := func() string { return browsertest.Eval[string](b, `text('#play-rows')`) }
	b.CheckPage(address)
	b.Await(`parseFloat(text('#play-time')) > 0.5 && $('#play .held[d^=M]')`)
	own := rows()

	b.Press("#play-slider-0", kb.End)
	moved := rows()
	assert.NotEqual(t, own, moved)
	assert.Equal(t, "Measured, without your changes", browsertest.Eval[string](b, `text('#play-measured')`))
	b.Press("#play-pause", kb.Enter)
	assert.Equal(t, "Play", browsertest.Eval[string](b, `text('#play-pause')`))

	_, err := chromedp.Call(b.Context(), emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-reduced-motion", Value: "reduce"}},
	})
	require.NoError(t, err)
	shared := browsertest.Eval[string](b, `location.href`)
	b.Do(chromedp.Navigate("about:blank"), chromedp.Navigate(shared))
	b.Await(`text('#play-pause') === 'Play'`)
	assert.Equal(t, moved, rows(), "the address holds the state")
	still := browsertest.Eval[string](b, `text('#play-time')`)
	b.Await(`(window.ticks ??= (setInterval(() => window.ticks++, 50), 0)) > 5`)
	assert.Equal(t, still, browsertest.Eval[string](b, `text('#play-time')`), "the picture moves under reduced motion")

	b.Press("#play-reset", kb.Enter)
	assert.Equal(t, own, rows())
	assert.Empty(t, browsertest.Eval[string](b, `location.search`))
	assert.True(t, b.Is(`$('#play .queue[d^=M]')`), "the still picture has no queue")
	b.Shoot("play-phone", 0)

	b.Do(chromedp.Navigate(address + "?variant=none&window=none&order.pool.size=-1&checkout=1e9&payment.latency=x"))
	b.Await(`$('#play.ready')`)
	assert.Equal(t, own, rows(), "what the lab does not have is left out")
}

func checkUnusedGate(t *testing.T, b browsertest.Browser, workers string) {
	const absent = `$$('#play .gate[data-absent] h3').map((e) => e.textContent)`
	b.Do(chromedp.Navigate(workers + "?variant=workers"))
	b.Await(`$('#play.ready')`)
	assert.Equal(t, []string{"order.executor"}, browsertest.Eval[[]string](b, absent))
	b.Press(`[name=play-variant][value=hand-off]`, " ")
	assert.Empty(t, browsertest.Eval[[]string](b, absent))
}
