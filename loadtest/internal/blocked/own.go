package blocked

import (
	"regexp"
	"slices"
	"strings"
)

// standardRoots are the top folders of the standard library. A path without a dot proves nothing, since
// a module may have one too.
var standardRoots = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug embed
	encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin
	reflect regexp runtime slices sort strconv strings structs sync syscall testing text time unicode unique vendor weak`)

// A dependency's files have its version in their path, both in the module cache and after -trimpath.
var dependencyFile = regexp.MustCompile(`@v\d[^/]*/|/vendor/`)

// ownFrames keeps the calls that are in neither the standard library nor a dependency.
func ownFrames(stack []Frame) []Frame {
	return slices.DeleteFunc(outsideStandard(stack), func(f Frame) bool {
		return dependencyFile.MatchString(f.File) && !f.in("main.")
	})
}

// outsideStandard goes by the file as well as the name, because an inlined closure is named after its caller.
func outsideStandard(stack []Frame) []Frame {
	goroot := ""
	if i := slices.IndexFunc(stack, standardName); i >= 0 {
		if end := strings.LastIndex(stack[i].File, "/src/"); end > 0 {
			goroot = stack[i].File[:end] + "/src/"
		}
	}
	return slices.DeleteFunc(slices.Clone(stack), func(f Frame) bool {
		root, _, _ := strings.Cut(strings.TrimPrefix(f.File, goroot), "/")
		return standardName(f) || slices.Contains(standardRoots, root)
	})
}

func standardName(f Frame) bool {
	// The last element of a path such as go.uber.org/zap.New has the function, so only there does a dot end the root.
	root, _, nested := strings.Cut(f.Func, "/")
	if !nested {
		root, _, _ = strings.Cut(root, ".")
	}
	return slices.Contains(standardRoots, root)
}

// ownLine is the innermost of the program's own calls, or nil.
func ownLine(stack []Frame) *Frame {
	if own := ownFrames(stack); len(own) > 0 {
		return &own[0]
	}
	return nil
}

// telling is the program's own calls; without any, those of its dependencies; and without those, the
// outermost call, which says best what the goroutine is for. It is empty only if the stack is.
func telling(stack []Frame) []Frame {
	for _, calls := range [][]Frame{ownFrames(stack), outsideStandard(stack)} {
		if len(calls) > 0 {
			return calls
		}
	}
	return stack[max(0, len(stack)-1):]
}
