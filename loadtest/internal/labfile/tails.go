package labfile

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/yamlfile"
)

// CheckTails fails if a stub's latency and latency_p99 contradict each other at any time in a plan.
// The stub would then have no tail, and the lab would not measure what it says.
func CheckTails(plan spec.Plan) error {
	_, _, err := firstBadTail(plan)
	return err
}

func firstBadTail(plan spec.Plan) (stub string, at time.Duration, err error) {
	times := []time.Duration{0}
	for _, fault := range plan.Faults {
		times = append(times, fault.At, fault.End())
	}
	slices.Sort(times)
	defaults := catalog.Defaults()
	for _, t := range times {
		settings := plan.SettingsAt(t)
		read := func(name string) time.Duration {
			value, _ := catalog.Parse(name, cmp.Or(settings[name], defaults[name])) // checked when it was read
			d, _ := value.(time.Duration)
			return d
		}
		for _, service := range catalog.Services {
			if !service.Stub {
				continue
			}
			median, p99 := read(service.Name+".latency"), read(service.Name+".latency_p99")
			if p99 > 0 && (p99 < median || median == 0) {
				return service.Name, t, tailError(service.Name, t, median, p99)
			}
		}
	}
	return "", 0, nil
}

func tailError(stub string, at, median, p99 time.Duration) error {
	when := ""
	if at > 0 {
		when = fmt.Sprintf("from %s on, ", at)
	}
	if median == 0 {
		return fmt.Errorf("%s%s.latency_p99 is %s, but a tail needs a median: set %[2]s.latency above 0s", when, stub, p99)
	}
	return fmt.Errorf("%s%s.latency_p99 (%s) is below the median, %[2]s.latency (%[4]s); set both together, or set latency_p99 to 0s for no tail",
		when, stub, p99, median)
}

// checkTails names the line of the fault that starts or ends as a tail goes wrong, or else that of the
// setting. Faults and settings are in order of priority.
func checkTails(variant *yamlfile.Value, plan spec.Plan, faults, settings []*yamlfile.Value) {
	stub, at, err := firstBadTail(plan)
	if err == nil {
		return
	}
	var sources []*yamlfile.Value
	for _, list := range faults {
		for _, fault := range list.List(0) {
			from := fault.Get("at").Duration(0, maxDuration)
			if from == at || from+fault.Get("for").Duration(0, maxDuration) == at {
				sources = append(sources, fault.Get("set"))
			}
		}
	}
	var blamed *yamlfile.Value
	for _, source := range slices.Concat(sources, settings) {
		blamed = cmp.Or(blamed, source.Get(stub+".latency_p99"), source.Get(stub+".latency"))
	}
	cmp.Or(blamed, variant).Fail("in variant %s, %v", variant.Get("name").Text(), err)
}
