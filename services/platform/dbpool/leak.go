package dbpool

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"time"
)

type callers [8]uintptr

func (c callers) stack() (stack []string) {
	for frames, more := runtime.CallersFrames(slices.DeleteFunc(c[:], func(pc uintptr) bool { return pc == 0 })), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		stack = append(stack, fmt.Sprintf("%s %s:%d", frame.Function, frame.File, frame.Line))
	}
	return stack
}

// watchForLeak logs the borrower's stack unless the timer is stopped within the threshold. Only
// program counters are taken up front; naming them is left until there is something to report.
func (p *Pool) watchForLeak(ctx context.Context, threshold time.Duration, place callers) *time.Timer {
	return time.AfterFunc(threshold, func() {
		stack := place.stack()
		if p.onLeak != nil {
			p.onLeak(stack)
		}
		slog.WarnContext(ctx, "possible connection leak", "held_for", threshold.String(), "stack", stack)
		p.leaks.Add(ctx, 1)
	})
}
