// Package baseline is an order read with gin, pgxpool and nothing else: no gate, deadline, metric or
// trace. It is what `make bench` measures the service against. Do not copy it.
package baseline

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"headroom/services/order/internal/store"
)

// Serve answers GET /api/orders/{id} for sample orders, with a pool of 32, until ctx ends.
// With a nil tracer and no middleware it is bare.
func Serve(ctx context.Context, addr, databaseURL string, tracer pgx.QueryTracer, middleware ...gin.HandlerFunc) error {
	config, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		return err
	}
	config.MaxConns, config.ConnConfig.Tracer = 32, tracer
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	defer pool.Close()

	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.Use(middleware...)
	router.GET("/api/orders/:id", func(c *gin.Context) {
		id, _ := strconv.ParseInt(c.Param("id"), 10, 64) // no order has the id 0
		order, err := store.Find(c.Request.Context(), pool, id, 0)
		if err != nil {
			c.Status(http.StatusNotFound)
			return
		}
		c.JSON(http.StatusOK, order)
	})
	server := &http.Server{Addr: addr, Handler: router, ReadHeaderTimeout: 5 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	return server.ListenAndServe()
}
