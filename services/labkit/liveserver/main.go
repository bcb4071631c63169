package liveserver

import (
	"context"

	"headroom/services/labkit/liveconfig"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/httpserver"
)

// Main is httpserver.Main for settings that can change while the service runs.
func Main[C any](service string, declare func(*C, envconfig.Declarer), run func(context.Context, *liveconfig.Live[C]) error) {
	httpserver.Main(service, declare, func(ctx context.Context, loaded *envconfig.Loaded[C]) error {
		return run(ctx, liveconfig.New(declare, loaded))
	})
}
