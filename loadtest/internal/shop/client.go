// Package shop is the client of the shop's HTTP API, for whatever must see each answer: the exercises'
// rules, chaos and the tests. Load comes from k6 instead.
//
//	order := client.Checkout(shop.Item{SKU: "SKU-1", Quantity: 2}).WithToken(token).WithKey(key).Send(ctx).Order()
package shop

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// A Client makes requests for one replica of order, and for auth. They carry no token until WithToken.
type Client struct {
	OrderURL, AuthURL string
	// Timeout bounds each request, with its body. 0 is no limit.
	Timeout time.Duration
	// Transport is optional. Without one no connection is kept, because none would survive the restart
	// of a service.
	Transport http.RoundTripper
	// Validate, if set, sees each whole response. Its error becomes the response's Err.
	Validate func(*http.Request, Response) error
}

// Request is for any route, or any body, that has no method of its own here.
func (c Client) Request(method, url, body string) Request {
	return Request{Method: method, URL: url, Body: body, Header: http.Header{"Content-Type": {"application/json"}}, client: c}
}

// Checkout places an order.
func (c Client) Checkout(items ...Item) Request {
	body, _ := json.Marshal(map[string][]Item{"items": items}) // strings and numbers always encode
	return c.Request(http.MethodPost, c.OrderURL+"/api/orders", string(body))
}

// Read asks for an order.
func (c Client) Read(id int64) Request {
	return c.Request(http.MethodGet, fmt.Sprintf("%s/api/orders/%d", c.OrderURL, id), "")
}

// Summary asks for an order with what inventory, shipping and loyalty say about it.
func (c Client) Summary(id int64) Request {
	return c.Request(http.MethodGet, fmt.Sprintf("%s/api/orders/%d/summary", c.OrderURL, id), "")
}

// LogOut ends the session of the request's token.
func (c Client) LogOut() Request {
	return c.Request(http.MethodDelete, c.AuthURL+"/api/sessions/current", "")
}
