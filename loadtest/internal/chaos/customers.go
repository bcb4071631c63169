package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"headroom/loadtest/internal/shop"
)

// requestTimeout bounds a request, and so the number in flight.
const requestTimeout = 20 * time.Second

// An answer is what came of one request.
type answer struct {
	// key is the Idempotency-Key of a checkout, and empty for a read.
	key string
	// status is 0 if there was none. The request was then refused before it was sent, or abandoned
	// by its client, or else it hung or its connection broke.
	status                   int
	refused, abandoned, hung bool
	// during is the fault that was on when the request ended.
	during string
	order  order
}

// An order is the part of one that is compared with the database.
type order struct {
	ID         int64
	Status     string
	TotalCents int64
}

// customers use the shop, and remember all that they were told. They are not k6, which keeps no answers.
type customers struct {
	replicas []shop.Client
	fault    atomic.Value // of string
	keys     atomic.Int64

	mu      sync.Mutex
	answers []answer
}

// visit sends rate requests a second until ctx ends, and waits for them. Half are checkouts. If stay
// is set, each client leaves at a random moment within it.
func (c *customers) visit(ctx context.Context, random *rand.Rand, tokens []string, rate int, stay time.Duration) {
	var visits sync.WaitGroup
	defer visits.Wait()
	for ticks := time.Tick(time.Second / time.Duration(rate)); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		replica, token, kind := random.IntN(len(c.replicas)), tokens[random.IntN(len(tokens))], random.IntN(4)
		leaveAfter := time.Duration(random.Float64() * float64(stay))
		visits.Go(func() {
			ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
			defer cancel()
			if stay > 0 {
				defer time.AfterFunc(leaveAfter, cancel).Stop()
			}
			if kind >= 2 {
				reads := []shop.Request{c.replicas[replica].Read(1), c.replicas[replica].Summary(1)}
				c.send(ctx, reads[kind-2].WithToken(token))
				return
			}
			n := c.keys.Add(1)
			// Some who are left in doubt ask again, at the other replica. A request that SIGTERM lost
			// must stay lost, to be seen.
			if a := c.buy(ctx, replica, token, n); kind == 0 && a.status != http.StatusCreated && a.during != FaultTerminate {
				c.buy(ctx, (replica+1)%len(c.replicas), token, n)
			}
		})
	}
}

func (c *customers) buy(ctx context.Context, replica int, token string, n int64) answer {
	checkout := c.replicas[replica].Checkout(
		shop.Item{SKU: fmt.Sprint("SKU-", 1+n%20), Quantity: int(1 + n%3)},
		shop.Item{SKU: fmt.Sprint("SKU-", 21+n%7), Quantity: 1})
	return c.send(ctx, checkout.WithToken(token).WithKey(fmt.Sprint("key-", n)))
}

func (c *customers) send(ctx context.Context, request shop.Request) answer {
	r := request.Send(ctx)
	a := answer{
		key: request.Header.Get("Idempotency-Key"), status: r.Status,
		refused: errors.Is(r.Err, syscall.ECONNREFUSED), abandoned: errors.Is(r.Err, context.Canceled), hung: errors.Is(r.Err, context.DeadlineExceeded),
	}
	if a.key != "" && r.Header.Get("Location") != "" {
		told := r.Order() // an empty one will not match the books
		a.order = order{told.ID, told.Status, told.TotalCents}
	}
	a.during, _ = c.fault.Load().(string)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers = append(c.answers, a)
	return a
}
