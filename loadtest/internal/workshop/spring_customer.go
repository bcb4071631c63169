package workshop

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"headroom/loadtest/internal/spring"
)

const (
	answerWithin = 20 * time.Second
	// gatherWithin is how long payment holds a crowd's calls while some of its purchases are still unaccounted for.
	gatherWithin = 4 * time.Second
	quantity     = 2
)

// A customer buys from a Spring shop, and sees its database and its payments. Each purchase has a sku of its own.
type customer struct {
	ctx     context.Context
	shop    *spring.Shop
	log     springLog
	client  *http.Client
	payment provider
	skus    atomic.Int64

	mu sync.Mutex
	db *pgx.Conn
	// err is a failure of the check's own connection, which is not the shop's fault.
	err error
}

// newCustomer connects at once, before a very large pool has taken every connection.
func newCustomer(ctx context.Context, shop *spring.Shop, log springLog) (*customer, error) {
	db, err := pgx.Connect(ctx, shop.Database)
	client := &http.Client{Timeout: answerWithin, Transport: &http.Transport{DisableKeepAlives: true}}
	return &customer{ctx: ctx, shop: shop, log: log, client: client, db: db}, err
}

func (c *customer) close() { _ = c.db.Close(c.ctx) } // its server is about to go

// openProvider takes payment's address until stop, and makes one purchase, since a JVM's first is slow.
func (c *customer) openProvider() (stop func(), _ error) {
	listener, err := new(net.ListenConfig).Listen(c.ctx, "tcp", c.shop.PaymentAddr)
	if err != nil {
		return nil, err
	}
	c.payment.behave(atOnce(http.StatusOK))
	server := &http.Server{Handler: &c.payment, ReadHeaderTimeout: answerWithin}
	go func() { _ = server.Serve(listener) }() // until stop
	c.buy()
	return func() { _ = server.Close() }, nil
}

// try returns what was seen against a rule, with the logged error and a hint, or "" if it holds.
func (c *customer) try(rule springRule) string {
	logged := c.log.size()
	c.payment.behave(atOnce(http.StatusOK))
	seen := rule.try(c)
	if seen != "" && rule.timed {
		seen = rule.try(c)
	}
	if seen == "" {
		return ""
	}
	if cause := c.log.cause(logged); cause != "" {
		seen += "\nLogged: " + cause
	}
	return seen + "\nHint: " + rule.hint
}

// A receipt is the shop's answer. Its code is 0 if there was none.
type receipt struct {
	sku    string
	code   int
	ID     int64 `json:"id"`
	Status any   `json:"status"` // in an error, it is a number
}

func (r receipt) String() string {
	if status, ok := r.Status.(string); ok {
		return fmt.Sprintf("%d %s", r.code, status)
	} else if r.code == 0 {
		return "no answer"
	}
	return fmt.Sprint(r.code)
}

func (c *customer) send(method, path, body string) (r receipt) {
	request, _ := http.NewRequestWithContext(c.ctx, method, c.shop.URL+path, strings.NewReader(body)) // the URL is ours
	request.Header.Set("Content-Type", "application/json")
	response, err := c.client.Do(request)
	if err != nil {
		return r
	}
	defer response.Body.Close()
	_ = json.NewDecoder(response.Body).Decode(&r) // a refusal need not have a body
	r.code = response.StatusCode
	return r
}

func (c *customer) buy() receipt {
	sku := fmt.Sprint("RULE-", c.skus.Add(1))
	r := c.send(http.MethodPost, "/buy", fmt.Sprintf(`{"sku": %q, "quantity": %d}`, sku, quantity))
	r.sku = sku
	return r
}

// crowd makes many purchases at once. Payment holds their calls until each has made one or has been answered.
func (c *customer) crowd(size int) (receipts []receipt, peak int) {
	held, release := context.WithTimeout(c.ctx, gatherWithin)
	defer release()
	c.payment.behave(func(r *http.Request, _ charge) int {
		select {
		case <-held.Done():
		case <-r.Context().Done():
		}
		return http.StatusOK
	})
	receipts = make([]receipt, size)
	var answered atomic.Int64
	var all sync.WaitGroup
	for i := range receipts {
		all.Go(func() {
			receipts[i] = c.buy()
			answered.Add(1)
		})
	}
	for ; held.Err() == nil; time.Sleep(10 * time.Millisecond) {
		if open, _ := c.payment.calls(); open+int(answered.Load()) >= size {
			release()
		}
	}
	all.Wait()
	_, peak = c.payment.calls()
	return receipts, peak
}

// count runs a query that gives one number. It is -1 if the shop's tables do not fit the query.
func (c *customer) count(query string, args ...any) (n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	ctx, cancel := context.WithTimeout(c.ctx, answerWithin)
	defer cancel()
	if err := c.db.QueryRow(ctx, query, args...).Scan(&n); err != nil {
		if c.db.IsClosed() {
			c.err = cmp.Or(c.err, fmt.Errorf("read the scratch database: %w", err))
		}
		return -1
	}
	return n
}
