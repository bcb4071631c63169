package load

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack"
	"headroom/services/platform/envconfig"
)

// The first sessions are the regulars of shop.js. The most is what fits in one environment variable;
// a longer load goes round them again.
const regularSessions, mostSessions = 10, 4000

// RunOn is Run with the addresses and the sessions taken from a stack.
func (d Driver) RunOn(ctx context.Context, s *stack.Stack, load Load) (err error) {
	load.URLs = map[string]string{}
	for name := range s.Services {
		var urls []string
		for _, replica := range s.Each(name) {
			urls = append(urls, replica.URL)
		}
		load.URLs[envconfig.Variable(name+".url")] = strings.Join(urls, ",")
	}
	if NeedsNginx(load.Streams) {
		url, stop, err := startNginx(ctx, d.Group, s.Services["order"].URL)
		if err != nil {
			return err
		}
		defer stop()
		load.URLs["NGINX_URL"] = url
	}
	sessions := regularSessions
	for _, stream := range load.Streams {
		if stream.PerSession > 0 {
			requests := int(stream.Expected(spec.Window{To: stream.Until}))
			if stream.Scheduled() {
				requests = stream.Schedule().Len()
			}
			sessions += 1 + requests/stream.PerSession
		}
	}
	if load.Tokens, err = s.MintSessions(ctx, min(sessions, mostSessions)); err != nil {
		return fmt.Errorf("minting sessions: %w", err)
	}
	return d.Run(ctx, load)
}

// NeedsNginx reports whether any of the streams goes through it.
func NeedsNginx(streams []spec.Stream) bool {
	return slices.ContainsFunc(streams, func(s spec.Stream) bool { return s.ViaNginx })
}
