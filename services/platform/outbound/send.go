package outbound

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"

	"headroom/services/platform/deadline"
)

const maxResponseBytes = 1 << 20

// Request is one call. Body, if not nil, is sent as JSON.
type Request struct {
	Method, Path string
	Header       http.Header
	Body         any
	// Late, if set, makes this a call whose answer must not be lost. Only the timeout ends it, and if
	// the caller has stopped waiting by then, Late gets the result.
	Late func(Response, error)
}

// Response is an answer with a status under 500, read to its end.
type Response struct {
	Status   int
	Body     []byte
	resource string
}

// Decode reads a successful answer into v. Any other is the dependency's failure.
func (r Response) Decode(v any) error {
	err := fmt.Errorf("unexpected status %d", r.Status)
	if r.Status/100 == 2 {
		err = json.Unmarshal(r.Body, v)
	}
	if err != nil {
		return &Failure{Resource: r.resource, Outcome: Failed, Err: err}
	}
	return nil
}

// Outcome is how a call ended. It is the outcome label of headroom_dependency_calls_total.
type Outcome string

// The outcomes. The last two are the caller's doing, and say nothing of the dependency's health.
const (
	Answered     Outcome = "answered"
	Shed         Outcome = "shed"
	Failed       Outcome = "failed"
	TimedOut     Outcome = "timeout"
	PastDeadline Outcome = "deadline"
	CallerLeft   Outcome = "caller_left"
)

// Failure is a call that got no usable answer. The dependency may have done the work all the same.
type Failure struct {
	Resource string
	Outcome  Outcome
	Status   int // 0 if there was no answer
	Err      error
}

func (f *Failure) Error() string {
	return fmt.Sprintf("call to %s: %s: %v", f.Resource, f.Outcome, f.Err)
}
func (f *Failure) Unwrap() error { return f.Err }

// Send makes the call, once, and waits for the answer until ctx ends.
//
// Hanging up then would free our permit but not the dependency's slot, so impatient callers could
// send it any number of calls. A call therefore outlasts its caller, with the permit: see
// Request.Late and Config.Linger.
func (p *Permit) Send(ctx context.Context, request Request) (Response, error) {
	var answer <-chan result
	switch {
	case ctx.Err() == nil && request.Late != nil:
		answer = p.start(ctx, context.WithoutCancel(ctx), 0, request)
	case ctx.Err() == nil && p.client.Linger > 0 && p.client.Bulkhead.Limited(): // with no limit, nothing would bound such calls
		answer = p.start(ctx, ctx, p.client.Linger, request)
	default:
		return p.call(ctx, ctx, request)
	}
	select {
	case r := <-answer:
		return r.response, r.err
	case <-ctx.Done():
		return Response{}, &Failure{Resource: p.client.name, Outcome: gaveUp(ctx), Err: ctx.Err()}
	}
}

// call tells the dependency the deadline of wanted, and hangs up at the timeout or when connected ends.
//
// The timeout is a context deadline and not failsafe's Timeout policy, whose context has no deadline
// to pass on and which throws away a late success.
func (p *Permit) call(wanted, connected context.Context, request Request) (Response, error) {
	c := p.client
	told, cancelTold := context.WithTimeout(wanted, c.Timeout)
	defer cancelTold()
	attempt, cancel := context.WithTimeout(connected, c.Timeout)
	defer cancel()
	header := http.Header{}
	maps.Copy(header, request.Header)
	deadline.Inject(told, header)
	request.Header = header
	response, err := c.roundTrip(attempt, request)

	outcome := Answered
	switch {
	case err == nil && response.Status < http.StatusInternalServerError:
	case wanted.Err() != nil: // before the statuses, or a short deadline's 504s would open the breaker
		outcome, err = gaveUp(wanted), wanted.Err()
	case err == nil && response.Status == http.StatusServiceUnavailable:
		outcome, err = Shed, errors.New("status 503")
	case err == nil:
		outcome, err = Failed, fmt.Errorf("status %d", response.Status)
	case attempt.Err() != nil:
		outcome = TimedOut
	default:
		outcome = Failed
	}
	c.counts.add(outcome)
	p.circuit.record(outcome, p.probe.Load())
	if err != nil {
		return Response{}, &Failure{Resource: c.name, Outcome: outcome, Status: response.Status, Err: err}
	}
	return response, nil
}

// gaveUp names the way in which ctx has ended.
func gaveUp(ctx context.Context) Outcome {
	if errors.Is(ctx.Err(), context.Canceled) {
		return CallerLeft
	}
	return PastDeadline
}

// roundTrip reads and closes the body, so that the timeout and the permit cover all of the call.
func (c *Client) roundTrip(ctx context.Context, request Request) (Response, error) {
	r, err := http.NewRequestWithContext(ctx, request.Method, c.url+request.Path, nil)
	if err != nil {
		return Response{}, err
	}
	var body []byte
	if request.Body != nil {
		if body, err = json.Marshal(request.Body); err != nil {
			return Response{}, err
		}
		r.Header.Set("Content-Type", "application/json")
	}
	if body != nil || request.Method != http.MethodGet {
		// When a reused connection dies, net/http silently resends a POST that has an Idempotency-Key:
		// a retry that no budget or metric sees. A body that it cannot rewind, even an empty one, stops it.
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	maps.Copy(r.Header, request.Header)

	response, err := c.HTTP.Do(r)
	if err != nil {
		return Response{}, errors.Unwrap(err) // the *url.Error around it quotes the URL, whose user may be a key
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponseBytes))
	return Response{Status: response.StatusCode, Body: answer, resource: c.name}, err
}
