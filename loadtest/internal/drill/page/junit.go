package page

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jstemmer/go-junit-report/v2/junit"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stats"
)

// JUnit writes a case for each check. A finding is a failure, and a check that makes the drill inconclusive
// is an error. One that could not be made, or whose finding is accepted, is skipped. Without a result, the only case is the error.
func JUnit(w io.Writer, d *result.Drill, setUp error) error {
	suite := junit.Testsuite{Name: "lab drill", Time: "0"}
	if d == nil {
		suite.AddTestcase(junit.Testcase{Classname: "drill", Name: "set-up", Error: &junit.Result{Message: fmt.Sprint(setUp)}})
	} else {
		suite.Name, suite.Time = suite.Name+": "+d.Name, fmt.Sprintf("%.3f", d.Seconds)
		suite.SetTimestamp(d.Started)
		for _, c := range cases(d) {
			suite.AddTestcase(c)
		}
	}
	var all junit.Testsuites
	all.AddSuite(suite)
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	return all.WriteXML(w)
}

func cases(d *result.Drill) (all []junit.Testcase) {
	add := func(cause, dependency string) *junit.Testcase {
		all = append(all, junit.Testcase{Classname: d.Name + "." + dependency, Name: cause})
		return &all[len(all)-1]
	}
	for _, f := range d.Findings {
		lines := stats.Each(parts(d, f), func(part [2]string) string { return render.Plain(part[0] + ": " + part[1]) })
		add(f.Cause, f.Dependency).Failure = &junit.Result{Message: f.Title, Type: f.Cause, Data: strings.Join(lines, "\n")}
	}
	for _, f := range d.Accepted {
		add(f.Cause, f.Dependency).Skipped = &junit.Result{Message: "Found, and accepted: " + f.Reason, Data: render.Plain(f.Evidence)}
	}
	for _, n := range d.Held {
		add(n.Cause, n.Dependency).SystemOut = &junit.Output{Data: render.Plain(n.Text)}
	}
	for _, n := range d.CannotTell {
		if c, told := add(n.Cause, n.Dependency), (&junit.Result{Message: "Cannot tell: " + n.Text}); n.Inconclusive {
			c.Error = told
		} else {
			c.Skipped = told
		}
	}
	for _, n := range d.NotFound {
		i := slices.IndexFunc(all, func(c junit.Testcase) bool { return c.Name == n.Cause && c.Classname == d.Name+"."+n.Dependency })
		all[i].SystemErr = &junit.Output{Data: n.Text}
	}
	return all
}
