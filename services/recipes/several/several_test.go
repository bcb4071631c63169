package several

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
)

var errReset = errors.New("connection reset")

// serve returns a function that sends one request, and the count of calls that reached the dependency.
func serve(dependency func(ctx context.Context, call int64) error) (get func() *httptest.ResponseRecorder, calls *atomic.Int64) {
	gin.SetMode(gin.ReleaseMode)
	router, calls := gin.New(), new(atomic.Int64)
	router.GET("/", Handler(func(ctx context.Context) (any, error) { return 7, dependency(ctx, calls.Add(1)) }))
	return func() *httptest.ResponseRecorder {
		answer := httptest.NewRecorder()
		router.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/", nil))
		return answer
	}, calls
}

func assertRefused(t *testing.T, answer *httptest.ResponseRecorder) {
	assert.Equal(t, http.StatusServiceUnavailable, answer.Code)
	assert.Contains(t, []string{"1", "2", "3"}, answer.Header().Get("Retry-After"))
}

func TestOneFailureIsRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		get, calls := serve(func(_ context.Context, call int64) error { return map[int64]error{1: errReset}[call] })
		assert.Equal(t, "7", get().Body.String())
		assert.EqualValues(t, 2, calls.Load())
	})
}

func TestABusyDependencyIsA503AndIsNotRetried(t *testing.T) {
	get, calls := serve(func(context.Context, int64) error { return ErrBusy })
	assertRefused(t, get())
	assert.EqualValues(t, 1, calls.Load())
}

func TestAFullBulkheadIsA503AndAHangIsA504(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		get, calls := serve(func(ctx context.Context, _ int64) error {
			<-ctx.Done()
			return ctx.Err()
		})
		var held sync.WaitGroup
		for range 40 {
			held.Go(func() { assert.Equal(t, http.StatusGatewayTimeout, get().Code) })
		}
		synctest.Wait()
		assertRefused(t, get())
		held.Wait()
		assert.EqualValues(t, 40, calls.Load())
	})
}

func TestFailuresAre502UntilTheBreakerOpensAndThen503WithNothingSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		get, calls := serve(func(context.Context, int64) error { return errReset })
		assert.Equal(t, http.StatusBadGateway, get().Code)
		for range 30 {
			get()
		}
		sent := calls.Load()
		assertRefused(t, get())
		assert.Equal(t, sent, calls.Load())
	})
}
