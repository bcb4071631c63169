// Package several puts a retry budget, a bulkhead and a breaker round one dependency, in that order.
package several

import (
	"context"
	"errors"
	"net/http"
	"time"

	failsafebulkhead "github.com/failsafe-go/failsafe-go/bulkhead"
	"github.com/failsafe-go/failsafe-go/circuitbreaker"
	"github.com/gin-gonic/gin"

	"headroom/services/recipes/breaker"
	"headroom/services/recipes/bulkhead"
	"headroom/services/recipes/retrybudget"
	"headroom/services/recipes/shed"
)

// ErrBusy is what a call returns when the dependency answers 429 or 503.
var ErrBusy = errors.New("the dependency asks for less load")

// Handler answers with what read returns. read must change nothing, since it is repeated.
func Handler(read func(context.Context) (any, error)) gin.HandlerFunc {
	const timeout = 500 * time.Millisecond
	var budget retrybudget.Budget
	permits := bulkhead.New(40, 50*time.Millisecond, timeout)
	circuit := breaker.New(timeout, 5*time.Second)

	return func(c *gin.Context) {
		var answer any
		err := budget.Do(c.Request.Context(), retryable, func(ctx context.Context) error {
			return permits.Do(ctx, func(ctx context.Context) error {
				return circuit.Do(ctx, func(ctx context.Context) (err error) {
					answer, err = read(ctx)
					return err
				})
			})
		})
		switch {
		case err == nil:
			c.JSON(http.StatusOK, answer)
		case overloaded(err):
			shed.Refuse(c) // 503 with Retry-After
		case errors.Is(err, context.Canceled):
			c.AbortWithStatus(499) // the client left
		case errors.Is(err, context.DeadlineExceeded):
			c.AbortWithStatus(http.StatusGatewayTimeout)
		default:
			c.AbortWithStatus(http.StatusBadGateway)
		}
	}
}

func overloaded(err error) bool {
	return errors.Is(err, failsafebulkhead.ErrFull) || errors.Is(err, circuitbreaker.ErrOpen) || errors.Is(err, ErrBusy)
}

// A call that timed out is not repeated either: the dependency may still be working on it.
func retryable(err error) bool {
	return !overloaded(err) && !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, context.Canceled)
}
