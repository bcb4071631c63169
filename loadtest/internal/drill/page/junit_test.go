package page

import (
	"bytes"
	"encoding/xml"
	"errors"
	"testing"

	"github.com/jstemmer/go-junit-report/v2/junit"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/result/resulttest"
)

func suiteOf(t *testing.T, d *result.Drill, setUp error) junit.Testsuite {
	var out bytes.Buffer
	require.NoError(t, JUnit(&out, d, setUp))
	var read junit.Testsuites
	require.NoError(t, xml.Unmarshal(out.Bytes(), &read))
	require.Len(t, read.Suites, 1)
	return read.Suites[0]
}

func TestJUnitHasACaseForEachCheckThatFailsOnlyAsTheDrillDoes(t *testing.T) {
	d := resulttest.DrillWithEveryFault()
	d.Accepted, d.Findings = d.Findings[2:], d.Findings[:2]
	d.CannotTell = append(d.CannotTell, result.DrillNote{Cause: "no_recovery", Text: "It answered 401.", Inconclusive: true})
	suite := suiteOf(t, d, nil)
	assert.Equal(t, []int{10, 2, 1, 6}, []int{suite.Tests, suite.Failures, suite.Errors, suite.Skipped})
	assert.Contains(t, suite.Testcases[1].Failure.Data, "FROM orders")

	suite = suiteOf(t, nil, errors.New("the baseline fails"))
	require.Len(t, suite.Testcases, 1)
	assert.Equal(t, "the baseline fails", suite.Testcases[0].Error.Message)
}
