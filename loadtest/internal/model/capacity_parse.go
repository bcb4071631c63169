package model

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"headroom/services/platform/envconfig"
)

const mostSlots = 100_000

// A simulation of more slots would be slow, and one of a rarer loss or a longer tail too inexact.
const mostSimulatedSlots, leastSimulatedTolerance, longestTail = 2000, 1e-4, 100

var resourceName = regexp.MustCompile(`^[\pL\pN_.-]{1,40}$`)

// ParseResources reads the --resource flags of lab plan, such as db:hold=20ms,slots=10.
func ParseResources(specs []string) (resources []Resource, _ error) {
	if len(specs) == 0 {
		return nil, errors.New("give at least one --resource, such as: lab plan --rate 100 --resource db:hold=20ms")
	}
	for _, spec := range specs {
		r, err := parseResource(spec)
		if err == nil && slices.ContainsFunc(resources, func(other Resource) bool { return other.Name == r.Name }) {
			err = errors.New("that name is given twice")
		}
		if err != nil {
			return nil, fmt.Errorf("--resource %.60q: %w", spec, err)
		}
		resources = append(resources, r)
	}
	return resources, nil
}

func parseResource(spec string) (Resource, error) {
	name, fields, _ := strings.Cut(spec, ":")
	r := Resource{Name: strings.TrimSpace(name), Calls: 1}
	if !resourceName.MatchString(r.Name) || fields == "" {
		return r, errors.New("want a name, a colon and its figures, such as db:hold=20ms,slots=10")
	}
	keys := envconfig.Describe(func(unused *Resource, d envconfig.Declarer) {
		d.Duration(&unused.Hold, "hold", time.Second, time.Microsecond, time.Hour, "")
		d.Float(&unused.Calls, "calls", 1, 0.001, 1000, "")
		d.Int(&unused.Slots, "slots", 1, 1, mostSlots, "")
		d.Int(&unused.Shared, "shared", 1, 1, mostSlots, "")
		d.Duration(&unused.Hold, "wait", 0, 0, time.Hour, "")
		d.Int(&unused.Queue, "queue", 1, 1, mostSlots, "")
		d.Duration(&unused.P99, "p99", time.Second, time.Microsecond, time.Hour, "")
	})
	given := map[string]any{}
	for field := range strings.SplitSeq(fields, ",") {
		key, text, _ := strings.Cut(field, "=")
		key = strings.TrimSpace(key)
		i := slices.IndexFunc(keys, func(d envconfig.Declaration) bool { return d.Name == key })
		if i < 0 || given[key] != nil {
			return r, fmt.Errorf("at %.20q: give each of hold, calls, slots, shared, wait, queue and p99 at most once, with a point for decimals", field)
		}
		var err error
		if given[key], err = keys[i].Parse(text); err != nil && key == "shared" {
			return r, fmt.Errorf("%w; it is the slots of all replicas together, as in payment:hold=250ms,shared=100", err)
		} else if err != nil {
			return r, err
		}
	}
	var ok bool
	if r.Hold, ok = given["hold"].(time.Duration); !ok {
		return r, errors.New("hold is missing")
	}
	if calls, ok := given["calls"].(float64); ok {
		r.Calls = calls
	}
	if wait, ok := given["wait"].(time.Duration); ok {
		r.Wait = &wait
	}
	r.Slots, _ = given["slots"].(int)
	r.Shared, _ = given["shared"].(int)
	r.Queue, _ = given["queue"].(int)
	if r.P99, ok = given["p99"].(time.Duration); ok && (r.P99 < r.Hold || r.P99 > longestTail*r.Hold) {
		return r, fmt.Errorf("p99 must be from 1 to %d times hold, which is then the median", longestTail)
	}
	return r, nil
}

// Validate refuses figures that cannot be planned, and names the flag of lab plan that gave them.
func (s Service) Validate(budget PoolBudget) error {
	const mostRate, mostReplicas = 1e7, 10_000
	switch {
	case !(s.Rate >= 0.001 && s.Rate <= mostRate):
		return fmt.Errorf("--rate must be from 0.001 to %.0f requests a second", mostRate)
	case s.Replicas < 1 || s.Replicas > mostReplicas:
		return fmt.Errorf("--replicas must be from 1 to %d", mostReplicas)
	case !(s.Tolerance >= 1e-9 && s.Tolerance < 1):
		return errors.New("--tolerance is a share above 0 and under 1, such as 0.001")
	case budget.Reserved < 0 || budget.MaxConnections <= budget.Reserved:
		return errors.New("--max-connections must be more than --reserved, which cannot be negative")
	}
	for _, r := range s.Resources {
		if r.Hold >= s.Deadline {
			return fmt.Errorf("%s is held for %s, so no request could meet a --deadline of %s", r.Name, r.Hold, s.Deadline)
		}
		busy, where := r.busy(s.Rate), "all"
		if r.Shared == 0 {
			busy, where = busy/float64(s.Replicas), "each replica"
		}
		if busy > mostSlots {
			return fmt.Errorf("%s would need %.0f slots in %s, and the limit of a plan is %d", r.Name, busy, where, mostSlots)
		}
		if r.simulated() && busy > mostSimulatedSlots {
			return fmt.Errorf("%s would need %.0f slots in %s, and the limit with p99 or queue is %d", r.Name, busy, where, mostSimulatedSlots)
		}
		if r.simulated() && s.Tolerance < leastSimulatedTolerance {
			return fmt.Errorf("%s has p99 or queue, so it is simulated, and --tolerance must be at least %g", r.Name, leastSimulatedTolerance)
		}
	}
	return nil
}
