package scopedrelease

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"time"

	"github.com/jackc/pgx/v5/multitracer"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ReportLeaks logs the stack that took a connection, if it is not back within the threshold. It does
// not take the connection back. Call it after you set a tracer of your own, which it keeps.
func ReportLeaks(config *pgxpool.Config, threshold time.Duration, log *slog.Logger) {
	tracers := multitracer.New()
	if own := config.ConnConfig.Tracer; own != nil {
		tracers = multitracer.New(own)
	}
	w := watcher{threshold, log}
	tracers.PoolAcquireTracers = append(tracers.PoolAcquireTracers, w)
	tracers.PoolReleaseTracers = append(tracers.PoolReleaseTracers, w)
	config.ConnConfig.Tracer = tracers
}

const timerKey = "scopedrelease.timer"

type watcher struct {
	threshold time.Duration
	log       *slog.Logger
}

func (watcher) TraceAcquireStart(ctx context.Context, _ *pgxpool.Pool, _ pgxpool.TraceAcquireStartData) context.Context {
	return ctx
}

func (w watcher) TraceAcquireEnd(ctx context.Context, _ *pgxpool.Pool, data pgxpool.TraceAcquireEndData) {
	if data.Err != nil {
		return
	}
	callers := make([]uintptr, 16)
	callers = callers[:runtime.Callers(2, callers)]
	data.Conn.PgConn().CustomData()[timerKey] = time.AfterFunc(w.threshold, func() {
		var stack []string
		for frames, more := runtime.CallersFrames(callers), true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			stack = append(stack, fmt.Sprintf("%s:%d", frame.File, frame.Line))
		}
		w.log.WarnContext(ctx, "possible connection leak", "stack", stack)
	})
}

func (watcher) TraceRelease(_ *pgxpool.Pool, data pgxpool.TraceReleaseData) {
	if timer, ok := data.Conn.PgConn().CustomData()[timerKey].(*time.Timer); ok {
		timer.Stop()
	}
}
