// Judging starts no goroutine, and takes ten times as long under the race detector.

//go:build !race

package drill

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/drill/causes"
	"headroom/loadtest/internal/stats"
)

func TestASavedRecordIsJudgedTruly(t *testing.T) {
	for _, c := range cases() {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			saved, err := os.ReadFile(c.recordFile())
			require.NoError(t, err, "`make test-drill RECORD=1 CASES=%s` writes it", c.name)
			recorded := openRecord(t, saved, nil)
			c.want.check(t, recorded, causes.Judge(recorded, nil))
		})
	}
}

func TestEachRecordHasOneCase(t *testing.T) {
	files, err := filepath.Glob(filepath.Join("testdata", "records", "*"))
	require.NoError(t, err)
	assert.ElementsMatch(t, stats.Each(cases(), drillCase.recordFile), files)
}

// These were recorded with nine drills on two cores. The drill may then miss a fault, but must say nothing false.
func TestAStarvedMachineBringsNoFalseWord(t *testing.T) {
	files, err := filepath.Glob(filepath.Join("testdata", "starved", "*"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		c := cases()[slices.IndexFunc(cases(), func(c drillCase) bool { return filepath.Base(c.recordFile()) == filepath.Base(file) })]
		saved, err := os.ReadFile(file)
		require.NoError(t, err)
		got, faults := causes.Judge(openRecord(t, saved, nil), nil), strings.Fields(c.want.finds+" "+c.want.has)
		for _, finding := range got.Findings {
			assert.Contains(t, faults, finding.Cause, c.name)
		}
		for _, held := range got.Held {
			assert.NotContains(t, faults, held.Cause, c.name)
		}
	}
}
