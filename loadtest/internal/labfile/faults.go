package labfile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/spec"
)

// readFaults reads a lab's faults, or a variant's with the lab's as those that they are added to.
func readFaults(n *value, plan spec.Plan) []spec.Fault {
	var faults []spec.Fault
	names := slices.Concat(subjects(), []string{"lab"}, spec.Sessions(plan.Faults))
	for _, s := range plan.Streams {
		names = append(names, s.Name)
	}
	for _, item := range n.list(0) {
		fault := readFault(item, plan.Duration, &names)
		if fault.Session == nil && slices.ContainsFunc(faults, func(f spec.Fault) bool {
			return f.Session == nil && f.At == fault.At && f.For == fault.For
		}) {
			item.fail("there is already a fault at %s; put both settings in one", fault.At)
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

func readFault(n *value, duration time.Duration, names *[]string) spec.Fault {
	n.keys("at", "for set kill stop sql name lock_timeout retry_every")
	fault := spec.Fault{
		At:   n.get("at").duration(0, duration-time.Millisecond),
		Set:  readSettings(n.get("set")),
		Kill: n.get("kill").choice(append(serviceNames(), spec.Postgres)...),
		Stop: n.get("stop").text(),
		For:  n.get("for").duration(time.Millisecond, maxDuration),
	}
	if n.get("sql") != nil {
		fault.Session = readSession(n, names)
	} else if key := cmp.Or(n.get("name"), n.get("lock_timeout"), n.get("retry_every")); key != nil {
		key.fail("%s goes with sql, and this fault has none", key.key)
	}
	switch {
	case len(fault.Set) == 0 && fault.OnlySets():
		n.fail("a fault must set something, or kill a service, or stop postgres, or run sql")
	case fault.End() > duration:
		n.get("for").fail("the fault would end at %s, after the load ends at %s", fault.End(), duration)
	case fault.Stop != "" && fault.Stop != spec.Postgres:
		n.get("stop").fail("only postgres can be stopped, not %q; use kill for a service", fault.Stop)
	case fault.Stop != "" && fault.Kill != "":
		n.fail("a fault can kill or stop, but not both")
	case fault.Stop != "" && fault.For == 0:
		n.get("stop").fail("stop needs for, the time after which PostgreSQL starts again")
	case fault.For > 0 && fault.Kill != "" && !fault.EndsPostgres():
		n.get("for").fail("a killed service starts again at once, so this fault cannot have for")
	}
	return fault
}

func readSession(n *value, names *[]string) *spec.Session {
	if key := cmp.Or(n.get("set"), n.get("kill"), n.get("stop")); key != nil {
		key.fail("%s cannot go with sql; give it a fault of its own", key.key)
	}
	if n.get("name") == nil {
		n.fail("sql needs a name for its session")
	}
	session := &spec.Session{
		Name:        readName(n.get("name"), names),
		LockTimeout: n.get("lock_timeout").duration(time.Millisecond, maxDuration),
		RetryEvery:  n.get("retry_every").duration(10*time.Millisecond, maxDuration),
	}
	if sql := n.get("sql"); sql.text() != "" {
		session.SQL = strings.TrimSpace(sql.verbatim()) // a -- comment needs its line break
	}
	if session.RetryEvery > 0 && session.LockTimeout == 0 {
		n.get("retry_every").fail("retry_every needs lock_timeout, since only a lock timeout is retried")
	}
	return session
}

// checkOutage fails if a fault needs PostgreSQL to be up, and starts while an outage has it down.
func checkOutage(at *value, outage, fault spec.Fault) {
	migrates := slices.ContainsFunc(catalog.Services, func(s catalog.Service) bool { return s.Name == fault.Kill && s.Declares("database.url") })
	needsPostgres := fault.EndsPostgres() || fault.Session != nil || migrates
	if outage.EndsPostgres() && needsPostgres && outage.At <= fault.At && fault.At <= outage.End() {
		at.fail("the fault at %s needs PostgreSQL, which the fault at %s has down until %s", fault.At, outage.At, outage.End())
	}
}

// readVariantFaults gives each variant its own faults, which must fit in every profile.
func readVariantFaults(n *value, variants []spec.Variant, plan spec.Plan) {
	for i, item := range n.list(1) {
		v := &variants[i]
		v.Faults = readFaults(item.get("faults"), plan)
		if v.MaxConnections > 0 && len(spec.Sessions(slices.Concat(plan.Faults, v.Faults))) > 0 {
			item.get("max_connections").fail("max_connections cannot go with an sql fault: it needs lab to watch as a superuser, and sql forbids that")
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
