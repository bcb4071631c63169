// Package crm is the tool crm_lookup, and the cache of the token that it needs.
package crm

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"headroom/services/platform/outbound"
	"headroom/services/platform/problem"
	"headroom/services/tools/internal/toolcall"
)

// Query names a customer.
type Query struct {
	ID int64 `json:"id" jsonschema:"the customer's id; the samples are 1 to 1000"`
}

// Customer is the CRM's record.
type Customer struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	Tier string `json:"tier"`
}

// Client calls the CRM.
type Client struct {
	// Remote and Tokens return the ones that are in use.
	Remote func() *outbound.Client
	Tokens func() Tokens
}

// Lookup returns a customer.
func (c Client) Lookup(ctx context.Context, q Query) (Customer, error) {
	path := fmt.Sprintf("/customers/%d", q.ID)
	response, err := c.get(ctx, path)
	if response.Status == http.StatusUnauthorized { // a token can be revoked early; one more try, never a loop
		response, err = c.get(ctx, path)
	}
	if err != nil {
		return Customer{}, err
	}
	if response.Status == http.StatusNotFound {
		return Customer{}, problem.New(http.StatusNotFound, "there is no customer %d", q.ID)
	}
	var customer Customer
	err = response.Decode(&customer)
	return customer, err
}

func (c Client) get(ctx context.Context, path string) (outbound.Response, error) {
	tokens := c.Tokens()
	token, err := tokens.Get(ctx)
	if err != nil {
		return outbound.Response{}, err
	}
	// The CRM works on after a caller has left, so the tool's permit must stay taken until it answers.
	response, err := toolcall.KeepPermits(ctx, c.Remote()).Get(ctx, path, http.Header{"Authorization": {"Bearer " + token}})
	if status := statusOf(response, err); status != 0 {
		trace.SpanFromContext(ctx).SetAttributes(attribute.Int("downstream.status_code", status))
	}
	if response.Status == http.StatusUnauthorized {
		tokens.Forget(token)
	}
	return response, err
}

// statusOf is 0 if the CRM gave no answer.
func statusOf(response outbound.Response, err error) int {
	if failure, ok := errors.AsType[*outbound.Failure](err); ok {
		return failure.Status
	}
	return response.Status
}
