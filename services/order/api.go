package order

import (
	"context"
	"net/http"

	"github.com/gin-gonic/gin"

	"headroom/services/order/internal/api"
	"headroom/services/order/internal/receipt"
	"headroom/services/order/internal/sessions"
	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/httpserver"
)

// API is the reference's routes, on the parts that are in use at each request, and the receipt.
type API struct {
	reference api.API
	variants  *variants
}

func newAPI(db dbpool.DB, parts *Parts, v *variants) API {
	chosen := chosenParts{parts, v.config}
	return API{api.API{DB: db, Summaries: parts.Summaries, Sessions: chosen, Checkout: chosen}, v}
}

func (a API) register(router gin.IRouter) {
	router = router.Group("", httpserver.Handle(a.variants.mount))
	a.reference.Register(router, httpserver.Handle(a.variants.handOff))
	router.GET("/api/orders/:id/receipt", api.Handle(a.stamp))
}

func (a API) stamp(c *gin.Context) error {
	order, err := a.reference.Find(c)
	if err != nil {
		return err
	}
	stamped, err := receipt.Stamp(c.Request.Context(), a.variants.device(), order)
	if err != nil {
		return err
	}
	c.JSON(http.StatusOK, stamped)
	return nil
}

type chosenParts struct {
	parts  *Parts
	config func() *Config
}

func (c chosenParts) Lookup(ctx context.Context, token string) (sessions.Session, error) {
	return c.parts.Sessions().Lookup(ctx, token)
}

// Place also gives the request the timeout that is in force, where the reference's routes give a fixed one.
func (c chosenParts) Place(ctx context.Context, request store.Request) (store.Order, error) {
	request.ChargeTimeout = c.config().dependencies.Of("payment").Timeout
	return c.parts.Checkout().Place(ctx, request)
}
