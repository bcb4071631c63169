package labfile

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"headroom/loadtest"
	"headroom/loadtest/internal/spec"
)

func FuzzAFileIsARunnableLabOrAnErrorWithALine(f *testing.F) {
	files, err := fs.Glob(loadtest.Labs, "labs/*/"+fileName)
	require.NoError(f, err)
	require.NotEmpty(f, files)
	for _, file := range files {
		text, err := fs.ReadFile(loadtest.Labs, file)
		require.NoError(f, err)
		f.Add(string(text))
	}
	for _, seed := range []string{sample, "", "a: [", "? a\n: b", "a: |\n", "%YAML 1.2\n---\n- -", "a: \"\\x", "{a}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "\r", "")
		lab, err := parse(fileName, text)
		windows, windowsErr := parse(fileName, strings.ReplaceAll(text, "\n", "\r\n"))
		if err != nil {
			require.Regexp(t, `^lab\.yaml:\d+: `, err.Error())
			require.EqualError(t, windowsErr, err.Error())
			return
		}
		require.NoError(t, windowsErr)
		require.Equal(t, lab.Short.Plan, windows.Short.Plan)
		require.NotEmpty(t, lab.Variants)
		requireRunnable(t, lab.Short)
		if lab.Full != nil {
			requireRunnable(t, lab.Full)
		}
	})
}

func requireRunnable(t *testing.T, p *spec.Profile) {
	within := func(from, to time.Duration) bool { return 0 <= from && from < to && to <= p.Plan.Duration }
	require.LessOrEqual(t, p.Plan.Duration, maxDuration)
	require.NotEmpty(t, p.Plan.Streams)
	require.NotEmpty(t, p.Claims)
	for _, s := range p.Plan.Streams {
		require.True(t, within(s.From, s.Until) && s.Rate <= maxRate && 0 < s.VUs() && s.VUs() <= maxVUs, "%+v", s)
	}
	for _, w := range p.Windows {
		require.True(t, within(w.From, w.To), "%+v", w)
	}
	for _, fault := range p.Plan.Faults {
		require.True(t, within(fault.At, p.Plan.Duration) && fault.End() <= p.Plan.Duration, "%+v", fault)
	}
}

func FuzzAClaimMeansWhatItSays(f *testing.F) {
	f.Add("before.checkout.goodput", "1.8")
	f.Add("after. checkout.shed @ steady", "1e3")
	f.Add("knee.checkout.goodput", "0")
	f.Add("before.checkout.goodput@", "1")
	f.Add("before.checkout.goodput", "NaN")
	f.Add(".@", "-1")
	f.Fuzz(func(t *testing.T, reference, bound string) {
		claim := fmt.Sprintf("claims:\n  - {text: Fuzzed, measure: %q, at_most: %q}\n", reference, bound)
		lab, err := parse(fileName, strings.Replace(sample, "claims:\n", claim, 1))
		if err != nil {
			require.ErrorContains(t, err, "lab.yaml:17: ")
			return
		}
		c := lab.Short.Claims[0]
		require.Len(t, c.Measure, 1)
		m := c.Measure[0]
		require.Contains(t, []string{"before", "after"}, m.Variant)
		require.Equal(t, lab.Short.Windows[0], m.Window)
		require.Equal(t, m.Variant+"."+m.Figure, strings.TrimSuffix(strings.Join(strings.Fields(reference), ""), "@steady"))
		require.True(t, 0 <= *c.AtMost && *c.AtMost <= 1e9, *c.AtMost)
	})
}
