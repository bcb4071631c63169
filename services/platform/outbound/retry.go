package outbound

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/failsafe-go/failsafe-go"
	"github.com/failsafe-go/failsafe-go/retrypolicy"

	"headroom/services/platform/envconfig"
)

// RetryConfig says how a read is tried again. The zero value never retries.
type RetryConfig struct {
	Max     int
	Backoff time.Duration
	Budget  float64
}

// Declare declares the retry.* settings.
func (c *RetryConfig) Declare(d envconfig.Declarer) {
	d = d.Under("retry")
	d.Int(&c.Max, "max", 2, 0, 10, "Most retries of a call that failed or timed out.")
	d.Duration(&c.Backoff, "backoff", 25*time.Millisecond, 0, 10*time.Second, "Delay before the first retry. It doubles up to eightfold, with jitter. 0s retries at once.")
	d.Float(&c.Budget, "budget", 0.1, 0, 1, "Retries allowed for each first attempt, over time. 0 is unlimited.")
}

// maxRetryTokens is the burst of retries that a quiet client has saved up.
const maxRetryTokens = 10

var errBudgetSpent = errors.New("the retry budget is spent")

// Retrier is failsafe's retry policy with a token bucket. failsafe's own budget caps the share of
// concurrent calls that are retries, which does not cap the traffic that they add.
type Retrier struct {
	config RetryConfig
	policy retrypolicy.RetryPolicy[Response]

	mu     sync.Mutex
	tokens float64
}

// NewRetrier returns a Retrier whose bucket is full.
func NewRetrier(c RetryConfig) *Retrier {
	c.Max = max(c.Max, 0) // to failsafe, -1 is without end
	builder := retrypolicy.NewBuilder[Response]().WithMaxRetries(c.Max).HandleIf(retryable).ReturnLastFailure()
	if c.Backoff > 0 {
		builder = builder.WithBackoff(c.Backoff, 8*c.Backoff).WithJitterFactor(0.5)
	}
	return &Retrier{config: c, policy: builder.Build(), tokens: maxRetryTokens}
}

// retryable leaves out our own rejections, the dependency's 503 and 429, and any failure with a
// Retry-After. Each says "too much load". Our caller gets the Retry-After, and waits without holding
// anything of ours.
func retryable(_ Response, err error) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && (failure.Outcome == Failed || failure.Outcome == TimedOut) && failure.RetryAfter == 0 && !errors.Is(err, errBudgetSpent)
}

func (r *Retrier) run(ctx context.Context, count *counts, attempt func() (Response, error)) (Response, error) {
	if r.config.Max == 0 {
		return attempt()
	}
	r.earn(r.config.Budget)
	var last error
	response, err := failsafe.With(r.policy).WithContext(ctx).Get(func() (response Response, _ error) {
		if last != nil {
			if r.config.Budget > 0 && !r.spend() {
				count.retriesRefused.Add(1)
				return response, errors.Join(last, errBudgetSpent)
			}
			count.retries.Add(1)
		}
		response, last = attempt()
		return response, last
	})
	if last != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return Response{}, last // names the dependency, which failsafe's bare context error does not
	}
	return response, err
}

func (r *Retrier) earn(tokens float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tokens = min(r.tokens+tokens, maxRetryTokens)
}

func (r *Retrier) spend() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tokens < 1 {
		return false
	}
	r.tokens--
	return true
}
