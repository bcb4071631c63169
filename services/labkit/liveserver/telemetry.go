package liveserver

import (
	"log/slog"
	"sync/atomic"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"headroom/services/platform/telemetry"
)

// liveTelemetry is a sampler and a log level that follow the settings.
type liveTelemetry struct {
	config  telemetry.Config
	sampler atomic.Pointer[sdktrace.Sampler]
	level   slog.LevelVar
}

// configure keeps the sampler if nothing has changed, since a new one may record a whole burst of traces.
func (t *liveTelemetry) configure(c telemetry.Config) {
	if c == t.config && t.sampler.Load() != nil {
		return
	}
	t.config = c
	t.sampler.Store(new(c.Sampler()))
	t.level.Set(c.Level())
}

func (t *liveTelemetry) ShouldSample(p sdktrace.SamplingParameters) sdktrace.SamplingResult {
	return (*t.sampler.Load()).ShouldSample(p)
}

func (t *liveTelemetry) Description() string { return (*t.sampler.Load()).Description() }
