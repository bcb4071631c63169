package workshop

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/drill/causes"
	"headroom/loadtest/internal/result"
)

func TestASpringProjectHasOneFlawAndNothingOfOurTests(t *testing.T) {
	all, err := All()
	require.NoError(t, err)
	for _, e := range all {
		if e = e.Spring; e == nil {
			continue
		}
		assert.Len(t, e.Hints, 3, e.Name)
		assert.Subset(t, springRuleSets, e.Rules, e.Name)
		assert.Subset(t, springRuleSets, e.project.RulesAfter, e.Name)
		assert.NotEmpty(t, e.project.MustHold, e.Name)
		for _, r := range e.project.MustHold {
			assert.Contains(t, causes.Names(), r.Cause, e.Name)
		}
		files, err := e.project.files()
		require.NoError(t, err)
		assert.Equal(t, 1, strings.Count(string(files[e.Code]), "THE FLAW"), e.Name)
		for name, text := range files {
			assert.NotRegexp(t, `(?i)profile|<scope>test|checkstyle|Werror|recipes`, string(text), name)
		}
	}
}

func TestOnlyAChecksHoldingIsAPass(t *testing.T) {
	wanted := result.DrillNote{Cause: "connection_held"}
	spoilt := result.DrillNote{Cause: wanted.Cause, Inconclusive: true}
	for name, c := range map[string]struct {
		drill   result.Drill
		verdict string
	}{
		"held":                   {result.Drill{Held: []result.DrillNote{wanted}}, Pass},
		"beside another finding": {result.Drill{Held: []result.DrillNote{wanted}, Findings: []result.Finding{{Cause: "no_limit"}}}, Pass},
		"beside a crash":         {result.Drill{Held: []result.DrillNote{wanted}, Findings: []result.Finding{{Cause: "crash"}}}, Fail},
		"found":                  {result.Drill{Findings: []result.Finding{{Cause: wanted.Cause}}}, Fail},
		"hidden by the service":  {result.Drill{CannotTell: []result.DrillNote{wanted}}, Fail},
		"spoilt":                 {result.Drill{CannotTell: []result.DrillNote{spoilt}}, Inconclusive},
		"not mentioned":          {result.Drill{}, Fail},
	} {
		e := &Exercise{project: &project{MustHold: []requirement{{Cause: wanted.Cause}}}}
		graded := check{Workspace: &Workspace{Exercise: e}, CheckOptions: CheckOptions{Found: func(Finding) {}}, grade: Grade{Verdict: Pass}}
		graded.judgeDrill(&c.drill)
		graded.judgeUntold(&c.drill)
		assert.Equal(t, c.verdict, graded.grade.Verdict, name)
	}
}
