package outbound

import (
	"context"
	"sync"
	"time"

	"headroom/services/platform/deadline"
)

// background holds the streams and the calls that may outlast their callers, and the means to end them.
type background struct {
	calls    sync.WaitGroup
	starting sync.Mutex // a WaitGroup must not grow from zero during a Wait
	open     context.Context
	hangUp   context.CancelFunc
}

func newBackground() *background {
	open, hangUp := context.WithCancel(context.Background())
	return &background{open: open, hangUp: hangUp}
}

// add makes Drain wait for a call until done, and call hangUp if it runs out of time.
func (b *background) add(hangUp func()) (done func()) {
	b.starting.Lock()
	defer b.starting.Unlock()
	b.calls.Add(1)
	stop := context.AfterFunc(b.open, hangUp)
	return func() {
		stop()
		b.calls.Done()
	}
}

type result struct {
	response Response
	err      error
}

// start makes a call on a goroutine that Drain waits for, and hangs up linger after wanted has ended.
// The result goes to the returned channel, or to request.Late if waiting has ended, and never to both.
func (p *Permit) start(waiting, wanted context.Context, linger time.Duration, request Request) <-chan result {
	answer := make(chan result)
	p.users.Add(1)
	connected, hangUp := deadline.Outlive(wanted, linger)
	done := p.client.background.add(hangUp)
	go func() {
		defer done()
		defer hangUp()

		response, err := p.call(wanted, connected, request)
		p.leave()
		select {
		case answer <- result{response, err}:
		case <-waiting.Done():
			if request.Late != nil {
				request.Late(response, err)
			}
		}
	}()
	return answer
}

// Drain waits for streams and for the calls that have outlasted their callers, and hangs up on them if
// ctx ends first. Call it at shutdown: no such call can begin until it returns.
func (c *Client) Drain(ctx context.Context) {
	b := c.background
	defer context.AfterFunc(ctx, b.hangUp)()
	b.starting.Lock()
	defer b.starting.Unlock()
	b.calls.Wait()
}
