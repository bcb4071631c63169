package workshop

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/result"
)

func TestTheMachineExcusesALateAnswerAndNeverAWrongOne(t *testing.T) {
	quiet := result.Conditions{CPU: []result.CPUReading{{}, {At: 8, Outside: 0.4}}}
	crowded := result.Conditions{CPU: []result.CPUReading{{}, {At: 8, Outside: 4}}}
	paused := result.Conditions{Stalls: []result.Stall{{Program: "lab", At: 1, Seconds: 6}}}
	late, wrong := &ruleFailure{seen: &seenError{late: true}}, &ruleFailure{seen: &seenError{}}
	excuse := func(c result.Conditions, failure *ruleFailure, err error) string {
		return excuseRules(c, 8*time.Second, failure, err)
	}

	assert.Equal(t, "other programs used 50% of the machine, while the rules were tested", excuse(crowded, late, nil))
	assert.Contains(t, excuse(paused, late, nil), "lab stalled for 6.00 s")
	assert.Contains(t, excuse(paused, nil, errors.New("no answer")), "lab stalled")
	assert.Empty(t, excuse(quiet, late, nil))
	for _, c := range []result.Conditions{crowded, paused} {
		assert.Empty(t, excuse(c, wrong, nil))
		assert.Empty(t, excuse(c, nil, nil))
	}
}

func TestOneCertainFailureOutweighsEveryDoubt(t *testing.T) {
	held, failed := Finding{Holds: true}, Finding{}
	flattered, excused := Finding{Holds: true, Disturbed: true}, Finding{Disturbed: true}
	for _, c := range []struct {
		findings []Finding
		want     string
	}{
		{[]Finding{held}, Pass},
		{[]Finding{held, flattered}, Inconclusive},
		{[]Finding{excused, held}, Inconclusive},
		{[]Finding{excused, failed}, Fail},
		{[]Finding{failed, excused}, Fail},
	} {
		grading := &check{CheckOptions: CheckOptions{Found: func(Finding) {}}, grade: Grade{Verdict: Pass}}
		for _, finding := range c.findings {
			grading.record(finding)
		}
		assert.Equal(t, c.want, grading.grade.Verdict, "%+v", c.findings)
	}
}
