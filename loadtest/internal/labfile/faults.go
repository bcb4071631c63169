package labfile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/yamlfile"
)

// readFaults reads a lab's faults, or a variant's with the lab's as those that they are added to.
func readFaults(n *yamlfile.Value, plan spec.Plan) []spec.Fault {
	var faults []spec.Fault
	names := slices.Concat(subjects(), []string{"lab"}, spec.Sessions(plan.Faults), streamNames(plan.Streams))
	for _, item := range n.List(0) {
		fault := readFault(item, plan.Duration, &names)
		if fault.Session == nil && slices.ContainsFunc(faults, func(f spec.Fault) bool {
			return f.Session == nil && f.At == fault.At && f.For == fault.For
		}) {
			item.Fail("there is already a fault at %s; put both settings in one", fault.At)
		}
		for _, other := range slices.Concat(plan.Faults, faults) {
			checkOutage(item, fault, other)
			checkOutage(item, other, fault)
		}
		faults = append(faults, fault)
	}
	slices.SortStableFunc(faults, func(a, b spec.Fault) int { return cmp.Compare(a.At, b.At) })
	return faults
}

func readFault(n *yamlfile.Value, duration time.Duration, names *[]string) spec.Fault {
	n.Keys("at", "for set kill stop sql name lock_timeout retry_every")
	fault := spec.Fault{
		At:   n.Get("at").Duration(0, duration-time.Millisecond),
		Set:  readSettings(n.Get("set")),
		Kill: n.Get("kill").Choice(append(serviceNames(), spec.Postgres)...),
		Stop: n.Get("stop").Text(),
		For:  n.Get("for").Duration(time.Millisecond, maxDuration),
	}
	if n.Get("sql") != nil {
		fault.Session = readSession(n, names)
	} else if key := cmp.Or(n.Get("name"), n.Get("lock_timeout"), n.Get("retry_every")); key != nil {
		key.Fail("%s goes with sql, and this fault has none", key.Key)
	}
	switch {
	case len(fault.Set) == 0 && fault.OnlySets():
		n.Fail("a fault must set something, or kill a service, or stop postgres, or run sql")
	case fault.End() > duration:
		n.Get("for").Fail("the fault would end at %s, after the load ends at %s", fault.End(), duration)
	case fault.Stop != "" && fault.Stop != spec.Postgres:
		n.Get("stop").Fail("only postgres can be stopped, not %q; use kill for a service", fault.Stop)
	case fault.Stop != "" && fault.Kill != "":
		n.Fail("a fault can kill or stop, but not both")
	case fault.Stop != "" && fault.For == 0:
		n.Get("stop").Fail("stop needs for, the time after which PostgreSQL starts again")
	case fault.For > 0 && fault.Kill != "" && !fault.EndsPostgres():
		n.Get("for").Fail("a killed service starts again at once, so this fault cannot have for")
	}
	return fault
}

func readSession(n *yamlfile.Value, names *[]string) *spec.Session {
	if key := cmp.Or(n.Get("set"), n.Get("kill"), n.Get("stop")); key != nil {
		key.Fail("%s cannot go with sql; give it a fault of its own", key.Key)
	}
	if n.Get("name") == nil {
		n.Fail("sql needs a name for its session")
	}
	session := &spec.Session{
		Name:        n.Get("name").Name(names),
		LockTimeout: n.Get("lock_timeout").Duration(time.Millisecond, maxDuration),
		RetryEvery:  n.Get("retry_every").Duration(10*time.Millisecond, maxDuration),
	}
	if sql := n.Get("sql"); sql.Text() != "" {
		session.SQL = strings.TrimSpace(sql.Verbatim()) // a -- comment needs its line break
	}
	if session.RetryEvery > 0 && session.LockTimeout == 0 {
		n.Get("retry_every").Fail("retry_every needs lock_timeout, since only a lock timeout is retried")
	}
	return session
}

// checkOutage fails if a fault needs PostgreSQL to be up, and starts while an outage has it down.
func checkOutage(at *yamlfile.Value, outage, fault spec.Fault) {
	migrates := slices.ContainsFunc(catalog.Services, func(s catalog.Service) bool { return s.Name == fault.Kill && s.Declares("database.url") })
	needsPostgres := fault.EndsPostgres() || fault.Session != nil || migrates
	if outage.EndsPostgres() && needsPostgres && outage.At <= fault.At && fault.At <= outage.End() {
		at.Fail("the fault at %s needs PostgreSQL, which the fault at %s has down until %s", fault.At, outage.At, outage.End())
	}
}

// readVariantFaults gives each variant its own faults, which must fit in every profile.
func readVariantFaults(n *yamlfile.Value, variants []spec.Variant, plan spec.Plan) {
	for i, item := range n.List(1) {
		v := &variants[i]
		v.Faults = readFaults(item.Get("faults"), plan)
		if v.MaxConnections > 0 && len(spec.Sessions(slices.Concat(plan.Faults, v.Faults))) > 0 {
			item.Get("max_connections").Fail("max_connections cannot go with an sql fault: it needs lab to watch as a superuser, and sql forbids that")
		}
	}
}

// sessionFigures returns the full names of the sessions' figures.
func sessionFigures(sessions []string) (names []string) {
	for _, session := range sessions {
		for _, figure := range spec.SessionFigures {
			names = append(names, session+"."+figure)
		}
	}
	return names
}
