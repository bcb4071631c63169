package telemetry

import (
	"sync"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"golang.org/x/time/rate"
)

// Sampler returns the SDK's ratio sampler, with a cap on the traces in a second. A share alone makes
// tracing dearest, and floods the collector, just when the service is busiest. Any client can send a
// traceparent, so the traces that callers ask for count against the cap, unless callers are trusted.
func (c Config) Sampler() sdktrace.Sampler {
	share := sdktrace.TraceIDRatioBased(c.SampleRate)
	if c.MaxTraces <= 0 {
		return sdktrace.ParentBased(share)
	}
	budget := &traceBudget{tokens: rate.NewLimiter(rate.Limit(c.MaxTraces), c.MaxTraces)}
	own, asked := cappedSampler{share, budget.tokens.Allow}, sdktrace.AlwaysSample()
	if !c.TrustCallers {
		asked = cappedSampler{asked, budget.borrow}
	}
	return sdktrace.ParentBased(own, sdktrace.WithRemoteParentSampled(asked))
}

type cappedSampler struct {
	sdktrace.Sampler
	allow func() bool
}

func (s cappedSampler) ShouldSample(p sdktrace.SamplingParameters) sdktrace.SamplingResult {
	result := s.Sampler.ShouldSample(p)
	if result.Decision == sdktrace.RecordAndSample && !s.allow() {
		result.Decision = sdktrace.Drop
	}
	return result
}

type traceBudget struct {
	mu     sync.Mutex
	tokens *rate.Limiter
}

// borrow takes the next token before it is due. A busy service's own traces use each token as it
// comes, and would leave none for the one request that a person wants to see.
func (b *traceBudget) borrow() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.tokens.Tokens() >= 0 && b.tokens.Reserve().OK()
}
