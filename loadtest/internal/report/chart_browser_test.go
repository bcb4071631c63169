package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/browsertest"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/render/chart"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/result/resulttest"
	"headroom/loadtest/internal/spec"
)

// chartFlaws lists what a reader could not read, or would misread, in the charts of a page.
const chartFlaws = `$$('figure.chart').flatMap((chart) => {
	const flaws = [], all = (root, s) => [...root.querySelectorAll(s)];
	const check = (ok, flaw) => ok || flaws.push(chart.ariaLabel + ': ' + flaw);
	const box = (e) => { const r = document.createRange(); r.selectNodeContents(e); return (e instanceof SVGElement ? e : r).getBoundingClientRect(); };
	const apart = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) < 0.5 || Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) < 0.5;
	const green = (e) => { const [r, g, b] = getComputedStyle(e).stroke.match(/[\d.]+/g).map(Number); return g > r + 20 && g > b + 20; };

	check(/\w+ \S+ \w+/.test(chart.querySelector('h3').innerText), 'no title in words');
	check(/^[A-Z].+\.$/.test(chart.querySelector('.chart-caption').innerText), 'no caption');
	for (const panel of all(chart, '.panel')) {
		const edge = panel.getBoundingClientRect(), plot = panel.querySelector('.plot');
		check(edge.left >= 0 && edge.right <= innerWidth && plot.clientWidth >= 180, 'a panel does not fit');
		check(plot.ariaLabel, 'a plot has no name');
		check(/^[a-z]{2}/.test(panel.querySelector('.y-unit').innerText), 'no unit on the y axis');
		const seconds = all(panel, '.x-tick');
		check(seconds.length ? seconds.every((t) => / s$/.test(t.textContent)) : /, [a-z]/.test(panel.querySelector('.x-unit').innerText), 'no unit on the x axis');

		const labels = all(panel, '.panel-name > *, .panel-readings, .y-unit, .x-unit, .plot text, .lanes span')
			.filter((e) => e.textContent).map((e) => ({ e, at: box(e), text: e.textContent }));
		labels.forEach(({ e, at, text }, i) => {
			check(at.width > 0 && parseFloat(getComputedStyle(e).fontSize) >= 12, text + ' is too small');
			check(at.left >= edge.left - 0.5 && at.right <= edge.right + 0.5 && at.top >= edge.top && at.bottom <= edge.bottom, text + ' leaves its panel');
			for (const other of labels.slice(0, i)) check(apart(at, other.at), text + ' is printed over ' + other.text);
		});
		const starts = all(panel, '.band').map((band) => band.getBoundingClientRect().left);
		check(starts.every((left, i) => !i || left >= starts[i - 1]), 'windows are out of order');

		const lines = all(panel, '[data-series]').map((g) => ({ name: g.dataset.series, line: g.querySelector('.line') }));
		for (const { name, line } of lines) check(green(line) === (name === 'goodput'), name + ' has the wrong colour');
		check(new Set(lines.map(({ line }) => getComputedStyle(line).strokeDasharray)).size === lines.length, 'two lines differ only in colour');
	}
	return flaws;
})`

// crowded has what no built-in lab has: long names, windows that overlap, and faults at one moment.
func crowded() *result.Result {
	r := resulttest.Sample()
	r.Faults = []result.Fault{{At: 0, Text: "a"}, {At: 7, Text: "b"}, {At: 7, Text: "c"}, {At: 7.2, Text: "d"}, {At: 13, Text: "e"}}
	v := &r.Variants[0]
	v.Name, v.Title = strings.Repeat("name", 12), strings.Repeat("a long title ", 8)
	v.Windows = append(v.Windows, result.Window{Name: strings.Repeat("window", 8), From: 12, To: 13}, result.Window{Name: "at-the-very-start", To: 0.5})
	for _, name := range []string{"shed", "pending", "failed"} {
		r.Variants[1].Timeline = append(r.Variants[1].Timeline, result.Series{Chart: "other: requests", Name: name, Unit: "/s", Step: 1, Values: []*float64{new(9000.0)}})
	}
	return r
}

func TestEveryChartCanBeReadOnADeskAndOnAPhone(t *testing.T) {
	labs, err := labfile.BuiltIn()
	require.NoError(t, err)
	b := browsertest.Open(t, "about:blank")
	look := func(name string, r *result.Result, lab *spec.Lab) {
		t.Run(name, func(t *testing.T) {
			var page strings.Builder
			require.NoError(t, HTML(&page, r, lab, "course/"))
			file := filepath.Join(t.TempDir(), "report.html")
			require.NoError(t, os.WriteFile(file, []byte(page.String()), 0o600))
			b := b.For(t)
			b.Do(chromedp.Navigate("file://" + file))
			b.Is(`$$('details').map((d) => d.open = true)`)
			require.GreaterOrEqual(t, browsertest.Eval[int](b, `$$('.chart[data-chart]').length`), max(1, len(charts(r))))
			for _, width := range []int64{1280, 390} {
				b.Do(chromedp.EmulateViewport(width, 800))
				assert.Empty(t, browsertest.Eval[[]string](b, chartFlaws), "at %d px", width)
			}
			for _, v := range r.Variants {
				assert.Contains(t, browsertest.Eval[string](b, `text('.chart[data-chart]').replace(/\s+/g, ' ')`), strings.TrimSpace(v.Name+" "+v.Role+" "+v.Title))
			}
		})
	}
	for _, lab := range labs {
		results, err := result.Read(strings.NewReader(lab.Recorded))
		require.NoError(t, err, lab.Name)
		look(lab.Name, results[0], lab)
	}
	look("crowded", crowded(), &spec.Lab{})
}

func TestAReadingAboveWhatWasSentSaysSo(t *testing.T) {
	assert.Equal(t, "39/s (sent 20)", goodputReading(result.Traffic{Offered: 20, Goodput: 39}))
	assert.Equal(t, "20/s", goodputReading(result.Traffic{Offered: 20, Goodput: 20}))
}

func TestAStalledVariantShowsItsZeroButAStreamThatNeverRanDoesNot(t *testing.T) {
	r := resulttest.Sample()
	r.Variants[0].Windows[0].Streams[0].Traffic = result.Traffic{}
	for _, v := range r.Variants {
		v.Windows[1].Streams[0].Traffic = result.Traffic{}
	}
	assert.Equal(t, []chart.Reading{{Window: "steady", Figure: "0/s"}}, charts(r)[0].Panels[0].Readings)
}
