package outbound

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

const maxResponseBytes = 1 << 20

// Request is one call. Body, if not nil, is sent as JSON.
type Request struct {
	// Path is already escaped, and may have a query.
	Method, Path string
	// Header replaces the dependency's own headers of the same names.
	Header http.Header
	Body   any
	// Refused, if set, picks out the answers that count against the breaker, such as a 403 from a
	// provider that has closed our account. The caller gets them as it gets any answer.
	Refused func(Response) bool
	// Subject, if set, names what the call is about, such as an order. To the breaker, one subject
	// that keeps failing is no run of failures, and only its first refusal counts. So a few bad
	// subjects that are tried again and again do not get the good ones shed.
	Subject string
	// Late, if set, makes this a call whose answer must not be lost. Only the timeout ends it, and if
	// the caller has stopped waiting by then, Late gets the result.
	Late func(Response, error)
}

// Response is an answer with a status under 500, other than 429, read to its end.
type Response struct {
	Status   int
	Header   http.Header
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
	response, err := c.roundTrip(attempt, told, request)
	if err := p.finish(wanted, request, response, err, attempt.Err() != nil); err != nil {
		return Response{}, err
	}
	return response, nil
}

// roundTrip reads and closes the body, so that the timeout and the permit cover all of the call.
func (c *Client) roundTrip(ctx, told context.Context, request Request) (Response, error) {
	response, err := c.send(ctx, told, request)
	if err != nil {
		return Response{}, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponseBytes))
	return Response{Status: response.StatusCode, Header: response.Header, Body: answer, resource: c.name}, err
}

func (c *Client) send(ctx, told context.Context, request Request) (*http.Response, error) {
	r, err := c.endpoint.newRequest(ctx, told, request)
	if err != nil {
		return nil, err
	}
	response, err := c.HTTP.Do(r)
	return response, withoutURL(err)
}
