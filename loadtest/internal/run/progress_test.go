package run

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/spec"
)

func predictionsOf(t *testing.T, lab *spec.Lab) string {
	t.Helper()
	job, err := NewJob(lab, Choices{})
	require.NoError(t, err)
	return predictions(job)
}

func TestPredictionsAreInTimeOrder(t *testing.T) {
	lab, err := labfile.Open("tx-scope")
	require.NoError(t, err)
	windows := lab.Short.Windows
	windows[0], windows[1] = windows[1], windows[0]

	assert.Regexp(t, `(?s)steady, checkout .*slower, checkout `, predictionsOf(t, lab))
	assert.Equal(t, "slower", windows[0].Name, "the main window stays first in the lab")
}

func TestNoLabPrintsARowWithoutAPrediction(t *testing.T) {
	labs, err := labfile.BuiltIn()
	require.NoError(t, err)
	onlyDashes := regexp.MustCompile(`(?m)^  \S+, \S+( +-)+$`)
	printed := map[string]string{}
	for _, lab := range labs {
		printed[lab.Name] = predictionsOf(t, lab)
		assert.NotRegexp(t, onlyDashes, printed[lab.Name], lab.Name)
	}
	assert.Equal(t, "There is no prediction, because the model does not apply to this run.\n", printed["migration-lock"])
}
