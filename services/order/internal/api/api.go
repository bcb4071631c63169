// Package api is the order service's HTTP routes.
package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/jackc/pgx/v5"

	"headroom/services/order/internal/checkout"
	"headroom/services/order/internal/sessions"
	"headroom/services/order/internal/store"
	"headroom/services/order/internal/summary"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/gate"
	"headroom/services/platform/httpserver"
	"headroom/services/platform/problem"
)

// maxTokenBytes keeps a token that we pass on within auth's limit on headers. Beyond that limit, the
// client's mistake would look like a failure of auth.
const maxTokenBytes = 1024

// API is what the routes need.
type API struct {
	DB        dbpool.DB
	Summaries summary.Getter
	Sessions  sessions.Finder
	Checkout  checkout.Checkout
	// ChargeTimeout is the longest that a charge can take.
	ChargeTimeout time.Duration
}

// Register adds the routes. Checkouts and summaries, which wait for dependencies, first pass any
// middleware in slow.
func (a API) Register(router gin.IRouter, slow ...gin.HandlerFunc) {
	router.GET("/api/orders/:id", Handle(a.read))
	router = router.Group("", slow...)
	router.POST("/api/orders", Handle(a.place))
	router.GET("/api/orders/:id/summary", Handle(a.summarise))
}

var orderStatuses = map[store.Status]int{
	store.Paid:      http.StatusCreated,
	store.Pending:   http.StatusAccepted,
	store.Declined:  http.StatusPaymentRequired,
	store.Cancelled: http.StatusConflict,
}

var errorStatuses = map[error]int{
	sessions.ErrBadToken: http.StatusUnauthorized,
	store.ErrNotFound:    http.StatusNotFound,
	store.ErrOutOfStock:  http.StatusConflict,
	store.ErrInvalid:     http.StatusUnprocessableEntity,
	store.ErrKeyReused:   http.StatusUnprocessableEntity,
}

// Handle is the one place where the shop's errors get a status.
func Handle(handler func(*gin.Context) error) gin.HandlerFunc {
	return httpserver.Handle(func(c *gin.Context) error {
		err := handler(c)
		if err == nil {
			return nil
		}
		for kind, status := range errorStatuses {
			if errors.Is(err, kind) {
				return problem.New(status, "%v", err)
			}
		}
		return err
	})
}

func (a API) place(c *gin.Context) error {
	userID, err := a.authenticate(c)
	if err != nil {
		return err
	}
	request, err := readRequest(c, userID)
	if err != nil {
		return err
	}
	request.ChargeTimeout = a.ChargeTimeout
	order, err := a.Checkout.Place(c.Request.Context(), request)
	if shed, ok := errors.AsType[*gate.Rejection](err); ok && shed.Resource != "db" && request.Key != "" {
		order, err = a.repeatOr(c.Request.Context(), request, err)
	}
	if err != nil {
		return err
	}
	c.Header("Location", fmt.Sprintf("/api/orders/%d", order.ID))
	c.JSON(orderStatuses[order.Status], order)
	return nil
}

// repeatOr answers a repeat that was shed, for it needs no payment. Clients repeat when payment is
// slow, which is just when its bulkhead is full.
func (a API) repeatOr(ctx context.Context, request store.Request, shed error) (order store.Order, _ error) {
	err := a.DB.Use(ctx, func(ctx context.Context, conn *pgx.Conn) (err error) {
		order, err = store.FindRepeat(ctx, conn, request)
		return err
	})
	if err != nil && !errors.Is(err, store.ErrKeyReused) {
		return order, shed
	}
	return order, err
}

func (a API) read(c *gin.Context) error {
	order, err := a.Find(c)
	if err != nil {
		return err
	}
	c.JSON(http.StatusOK, order)
	return nil
}

// Find returns the order that the path names, if it is a sample or the caller's own.
func (a API) Find(c *gin.Context) (order store.Order, _ error) {
	id, userID, err := a.Target(c)
	if err != nil {
		return order, err
	}
	err = a.DB.Use(c.Request.Context(), func(ctx context.Context, conn *pgx.Conn) (err error) {
		order, err = store.Find(ctx, conn, id, userID)
		return err
	})
	return order, err
}

func (a API) summarise(c *gin.Context) error {
	id, userID, err := a.Target(c)
	if err != nil {
		return err
	}
	result, err := a.Summaries.Get(c.Request.Context(), id, userID)
	if err != nil {
		return err
	}
	c.JSON(http.StatusOK, result)
	return nil
}

// Target returns the order that is asked for and who asks. Without a token that is nobody, user 0.
func (a API) Target(c *gin.Context) (id, userID int64, err error) {
	if id, err = strconv.ParseInt(c.Param("id"), 10, 64); err != nil {
		return 0, 0, fmt.Errorf("%w: an id is a whole number, not %.40q", store.ErrNotFound, c.Param("id"))
	}
	if c.GetHeader("Authorization") != "" {
		userID, err = a.authenticate(c)
	}
	return id, userID, err
}

func (a API) authenticate(c *gin.Context) (userID int64, err error) {
	token, err := httpserver.BearerToken(c.Request)
	if err != nil {
		return 0, err
	}
	if len(token) > maxTokenBytes {
		return 0, fmt.Errorf("%w: it is longer than %d bytes", sessions.ErrBadToken, maxTokenBytes)
	}
	session, err := a.Sessions.Lookup(c.Request.Context(), token)
	return session.UserID, err
}
