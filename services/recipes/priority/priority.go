// Package priority sheds the least important requests first. They need two permits, and the crowd
// waits for the first. So the queue for the second, which every request needs, stays short.
//
// Do not use it on health checks, or when the important requests alone are more than the service
// can finish. Never choose High from a header: any client can set one.
package priority

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/failsafe-go/failsafe-go/bulkhead"
	"github.com/gin-gonic/gin"
)

// The status that nginx logs for a client that left. It keeps them out of the count of 503s.
const statusClientLeft = 499

// Limits has the middleware for each kind of route. Give one to every route except the health checks.
type Limits struct{ High, Low gin.HandlerFunc }

// New lets so many requests run at once, and reserves some of those places for High. At least one
// must be left for Low. A request waits no longer than wait in all, which must be above 0.
func New(requests, reserved uint, wait time.Duration) Limits {
	if reserved >= requests || wait <= 0 {
		panic("priority: reserved must be less than requests, and wait must be above 0")
	}
	all, unreserved := bulkhead.New[any](requests), bulkhead.New[any](requests-reserved)
	return Limits{High: hold(wait, all), Low: hold(wait, unreserved, all)}
}

// hold runs the rest of the request under one permit of each bulkhead, taken in order.
func hold(wait time.Duration, bulkheads ...bulkhead.Bulkhead[any]) gin.HandlerFunc {
	return func(c *gin.Context) {
		waiting, cancel := context.WithTimeout(c.Request.Context(), wait)
		defer cancel()
		for _, permits := range bulkheads {
			if permits.AcquirePermit(waiting) != nil {
				refuse(c)
				return
			}
			defer permits.ReleasePermit()
		}
		c.Next()
	}
}

func refuse(c *gin.Context) {
	if errors.Is(c.Request.Context().Err(), context.Canceled) {
		c.AbortWithStatus(statusClientLeft)
		return
	}
	// From 1 to 3 s, so that clients who were refused together do not come back together.
	c.Header("Retry-After", strconv.Itoa(1+rand.IntN(3)))
	c.AbortWithStatusJSON(http.StatusServiceUnavailable, gin.H{"error": "overloaded"})
}
