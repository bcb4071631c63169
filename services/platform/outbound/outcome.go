package outbound

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// Outcome is how a call ended. It is the outcome label of headroom_dependency_calls_total.
type Outcome string

// The outcomes. The last two are the caller's doing, and say nothing of the dependency's health.
const (
	Answered     Outcome = "answered"
	Refused      Outcome = "refused" // an answer too, and so never a Failure: see Request.Refused
	Shed         Outcome = "shed"    // a 503 or a 429
	Failed       Outcome = "failed"
	TimedOut     Outcome = "timeout"
	PastDeadline Outcome = "deadline"
	CallerLeft   Outcome = "caller_left"
)

// MaxRetryAfter is the most that a dependency's Retry-After is taken to ask for, so that one wrong
// header cannot stop the calls for a day.
const MaxRetryAfter = 5 * time.Minute

// Failure is a call that got no usable answer. The dependency may have done the work all the same.
type Failure struct {
	Resource string
	Outcome  Outcome
	Status   int // 0 if there was no answer
	// RetryAfter is how long the dependency asked us to wait, or 0.
	RetryAfter time.Duration
	Err        error
}

func (f *Failure) Error() string {
	return fmt.Sprintf("call to %s: %s: %v", f.Resource, f.Outcome, f.Err)
}
func (f *Failure) Unwrap() error { return f.Err }

// RetryAfter returns how long the dependency has asked the caller that got err to wait, or 0.
func RetryAfter(err error) time.Duration {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.RetryAfter
	}
	if rejection, ok := errors.AsType[*paused](err); ok {
		return rejection.remaining
	}
	return 0
}

func usable(status int) bool {
	return status < http.StatusInternalServerError && status != http.StatusTooManyRequests
}

// finish tells the metrics and the breaker how a call ended, and returns a *Failure or nil. wanted
// is the caller's context, and timedOut says whether our own timeout has passed.
func (p *Permit) finish(wanted context.Context, request Request, response Response, err error, timedOut bool) error {
	outcome := Failed
	switch {
	case err == nil && usable(response.Status):
		outcome = Answered
		if request.Refused != nil && request.Refused(response) {
			outcome = Refused
		}
	case wanted.Err() != nil: // before the statuses, or a short deadline's 504s would open the breaker
		outcome, err = gaveUp(wanted), wanted.Err()
	case response.Status == http.StatusServiceUnavailable, response.Status == http.StatusTooManyRequests:
		outcome, err = Shed, fmt.Errorf("status %d", response.Status)
	case err == nil:
		err = fmt.Errorf("status %d", response.Status)
	case timedOut:
		outcome = TimedOut
	}
	var wait time.Duration
	if !usable(response.Status) {
		wait = parseRetryAfter(response.Header)
	}
	p.client.counts.add(outcome)
	p.circuit.record(ending{outcome, request.Subject, wait}, p.probe.Load())
	if err != nil {
		return &Failure{Resource: p.client.name, Outcome: outcome, Status: response.Status, RetryAfter: wait, Err: err}
	}
	return nil
}

// gaveUp names the way in which ctx has ended.
func gaveUp(ctx context.Context) Outcome {
	if errors.Is(ctx.Err(), context.Canceled) {
		return CallerLeft
	}
	return PastDeadline
}

// parseRetryAfter reads seconds or a date, and returns 0 for anything else.
func parseRetryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, MaxRetryAfter)
	}
	at, err := http.ParseTime(text)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date")) // the dependency's clock may differ from ours
	if err != nil {
		now = time.Now()
	}
	return min(max(at.Sub(now), 0), MaxRetryAfter)
}
