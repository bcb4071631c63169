package observe

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stack"
)

const mostStacks = 8

// ReadStacks takes a goroutine profile of order. It returns nothing if order does not answer.
func ReadStacks(ctx context.Context, s *stack.Stack) []result.Stack {
	ctx, cancel := context.WithTimeout(ctx, scrapeTime)
	defer cancel()
	profile, _ := s.Get(ctx, "order", "/debug/pprof/goroutine?debug=1")
	stacks := ParseStacks(string(profile))
	return stacks[:min(len(stacks), mostStacks)]
}

var ownFrame = regexp.MustCompile(`(?m)^#\t\S+\t(headroom/\S+?)\+0x\S+\s+(.+)$`)

// isHandler knows order's handlers by name. A test of package diagnose finds them in a running order.
func isHandler(function string) bool {
	return strings.HasPrefix(function, "api.API.") || strings.HasPrefix(function, "order.API.")
}

// ParseStacks reads a goroutine profile in text form, which has the largest group first. It keeps the
// groups that are inside one of order's handlers, as far out as that handler.
func ParseStacks(profile string) (stacks []result.Stack) {
	_, groups, _ := strings.Cut(profile, "\n")
	for group := range strings.SplitSeq(groups, "\n\n") {
		var s result.Stack
		for _, frame := range ownFrame.FindAllStringSubmatch(group, -1) {
			s.Frames = append(s.Frames, path.Base(frame[1])+"  "+path.Base(frame[2]))
		}
		handler := slices.IndexFunc(s.Frames, isHandler)
		if _, err := fmt.Sscanf(group, "%d @", &s.Count); err == nil && handler >= 0 {
			s.Frames = s.Frames[:handler+1]
			stacks = append(stacks, s)
		}
	}
	return stacks
}
