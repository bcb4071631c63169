package run

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"headroom/loadtest/internal/figures"
	"headroom/loadtest/internal/spec"
)

// backlog is what the kernel does with a listen backlog.
type backlog struct {
	// most is the cap that the kernel applies without an error, or 0 if that is unknown.
	most    int
	setting string
	// mayReset is whether a client can be reset at a full backlog, where Linux lets it hang.
	mayReset bool
}

// A shortfall is something that a lab asks for and this system does not give.
type shortfall struct {
	text    string
	affects func(spec.Reference) bool
}

// shortfalls are named in the result's note. A claim that depends on one and does not hold says nothing
// about the lesson.
func (j *Job) shortfalls(kernel backlog, recordings map[string]*figures.Recording) []shortfall {
	return slices.Concat(j.backlogShortfalls(kernel), j.memoryShortfalls(recordings))
}

// backlogShortfalls looks only at variants that set a backlog. The others do not mean to fill one.
func (j *Job) backlogShortfalls(kernel backlog) []shortfall {
	var found []shortfall
	asked := map[string]int{}
	for _, v := range j.Variants {
		for name, text := range j.plan(v).Settings {
			if strings.HasSuffix(name, ".connections.backlog") {
				length, _ := strconv.Atoi(text) // checked when it was read
				asked[v.Name] = max(asked[v.Name], length)
			}
		}
		if kernel.most > 0 && asked[v.Name] > kernel.most {
			found = append(found, shortfall{
				fmt.Sprintf("This system caps the listen backlog at %d, and %s asks for %d (to allow it: sudo sysctl -w %s=%[3]d).",
					kernel.most, v.Name, asked[v.Name], kernel.setting),
				func(r spec.Reference) bool { return r.Variant == v.Name },
			})
		}
	}
	if kernel.mayReset && len(asked) > 0 {
		found = append(found, shortfall{
			"This system may reset a connection when the listen backlog is full, where Linux by default lets it hang.",
			func(r spec.Reference) bool { return asked[r.Variant] > 0 },
		})
	}
	return found
}

// memoryShortfalls finds the services whose memory the lab uses, and whose metrics came without it.
func (j *Job) memoryShortfalls(recordings map[string]*figures.Recording) []shortfall {
	used := j.figures()
	maps.DeleteFunc(used, func(name string, _ figures.Figure) bool { return !strings.HasSuffix(name, ".memory_mb") })
	var found []shortfall
	for _, name := range slices.Sorted(maps.Keys(used)) {
		goroutines, window := figures.Of(nil)[used[name].Service+".goroutines"], j.Profile.Windows[0]
		if slices.ContainsFunc(j.Variants, func(v spec.Variant) bool {
			r := recordings[v.Name]
			return r.Read(goroutines, window) != nil && r.Read(used[name], window) == nil
		}) {
			found = append(found, shortfall{
				name + " was not measured: the service reports no resident memory on this system, as on macOS without cgo.",
				func(r spec.Reference) bool { return r.Figure == name },
			})
		}
	}
	return found
}
