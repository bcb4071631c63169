// Package console serves the live stack's own port: the page with its gates, controls, labs and
// mysteries, the saved reports, and what Prometheus scrapes. It loads and changes only the stack that
// it belongs to.
package console

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"headroom/loadtest/internal/live"
	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/stack"
	"headroom/services/labkit/harness/procgroup"
	"headroom/services/platform/httpserver"
)

// Options configure Serve.
type Options struct {
	// Dir is the stack's data folder, and Reports the folder of saved results.
	Dir, Reports string
	// Token is needed to change anything, unless it is empty. See Token.
	Token string
	// BackgroundK6 is the k6 program that sends background traffic. If it is empty, none is sent.
	BackgroundK6 string
	// Notify is told when background traffic fails.
	Notify func(message string)
}

// stallTime is how long a client may take none of its answer.
const stallTime = 10 * time.Second

// Serve answers until ctx ends, and then ends any load or lab run that it started.
func Serve(ctx context.Context, s *stack.Stack, listener net.Listener, opts Options) (err error) {
	group, err := procgroup.New()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, group.Close()) }()
	jobs, ctx := errgroup.WithContext(ctx)
	c := &console{Options: opts, Stack: s, group: group, background: live.NewLoadMetrics(live.KindBackground)}
	if err := c.open(ctx, listener.Addr()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.close()) }()

	server := &http.Server{Handler: c.routes(), ReadTimeout: 5 * time.Second, WriteTimeout: time.Minute, IdleTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	jobs.Go(func() error {
		if err := server.Serve(httpserver.DropStalled(listener, func() time.Duration { return stallTime })); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	if opts.BackgroundK6 != "" {
		k6 := load.Driver{Program: opts.BackgroundK6, Group: group}
		jobs.Go(func() error {
			live.Background{Stack: s, Dir: opts.Dir, K6: k6, Metrics: c.background, Notify: opts.Notify}.Run(ctx)
			return nil
		})
	}
	return jobs.Wait()
}

func (c *console) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /health", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /targets", c.targets)
	mux.HandleFunc("GET /metrics", c.loadMetrics)
	mux.HandleFunc("GET /scratch/{process}/metrics", c.scratchMetrics)
	mux.HandleFunc("GET /reports/{$}", c.listReports)
	mux.HandleFunc("GET /reports/{name...}", c.serveReport)
	mux.Handle("/", c.guard(c.pageRoutes()))
	return c.knownHosts(mux)
}
