// Package dependency is the stub for a plain slow dependency: inventory, shipping or loyalty.
// Shipping also streams an explanation, as a language model does.
package dependency

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"headroom/services/labkit/liveconfig"
	"headroom/services/labkit/liveserver"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
	"headroom/services/platform/httpserver"
	"headroom/services/platform/problem"
	"headroom/stubs/internal/provider"
)

// Kind is one of the services that this program can be.
type Kind struct {
	Name   string
	Port   int
	answer func(orderID int64) gin.H
}

// Kinds lists them. An answer depends only on the order's id, so a load test can check it.
var Kinds = []Kind{
	{"inventory", 8084, func(id int64) gin.H {
		return gin.H{"order_id": id, "warehouse": [...]string{"north", "south", "east", "west"}[id%4]}
	}},
	{"shipping", 8085, func(id int64) gin.H { return gin.H{"order_id": id, "days": shippingDays(id)} }},
	{"loyalty", 8086, func(id int64) gin.H { return gin.H{"order_id": id, "points": 10 * (1 + id%20)} }},
}

func shippingDays(orderID int64) int64 { return 1 + orderID%5 }

func (k Kind) explains() bool { return k.Name == "shipping" }

// Gates lists the stub's gates.
func Gates() []gate.Spec { return provider.Gates() }

// Config is the stub's settings.
type Config struct {
	stub        provider.Config
	explanation pace
}

// Declare declares the settings of this kind of stub.
func (k Kind) Declare(c *Config, d envconfig.Declarer) {
	c.stub.Declare(d, k.Port, 20*time.Millisecond)
	if k.explains() {
		c.explanation.declare(d.Under("explanation"))
	}
}

// Run serves until ctx ends.
func (k Kind) Run(ctx context.Context, live *liveconfig.Live[Config]) error {
	srv, err := liveserver.New(ctx, k.Name, live.Get().stub.Server, live)
	if err != nil {
		return err
	}
	stub := provider.New(srv.Gates, func() provider.Config { return live.Get().stub })
	live.Watch(func(c Config) {
		srv.Configure(c.stub.Server)
		stub.Configure(c.stub)
	})
	srv.Public.GET("/orders/:id", httpserver.Handle(func(c *gin.Context) error {
		id, err := orderID(c)
		if err != nil {
			return err
		}
		var answer gin.H
		if err := stub.Do(c.Request.Context(), func() error { answer = k.answer(id); return nil }); err != nil {
			return err
		}
		c.JSON(http.StatusOK, answer)
		return nil
	}))
	if k.explains() {
		srv.Public.GET("/orders/:id/explanation", httpserver.Handle(func(c *gin.Context) error {
			id, err := orderID(c)
			if err != nil {
				return err
			}
			if err := stub.Do(c.Request.Context(), func() error { return nil }); err != nil {
				return err
			}
			return live.Get().explanation.stream(c, id)
		}))
	}
	return srv.Run(ctx)
}

func orderID(c *gin.Context) (int64, error) {
	id, err := strconv.ParseInt(c.Param("id"), 10, 64)
	if err != nil || id < 1 {
		return 0, problem.New(http.StatusNotFound, "an order's id is a positive whole number, not %.40q", c.Param("id"))
	}
	return id, nil
}
