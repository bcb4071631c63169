package order

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/gin-gonic/gin"

	"headroom/services/order/internal/api"
	"headroom/services/order/internal/explain"
	"headroom/services/platform/httpserver"
)

func (a API) registerExplanations(srv *httpserver.Server) {
	srv.Route(http.MethodPost, "/api/orders/:id/explanation", httpserver.Limits{Deadline: explain.MaxDeadline},
		httpserver.Handle(a.variants.mount), api.Handle(a.explain))
}

// explain answers with server-sent events. The last says that the explanation is whole and saved.
func (a API) explain(c *gin.Context) error {
	// A route's limits are fixed at the start, and this deadline is a live setting.
	ctx, cancel := context.WithTimeout(c.Request.Context(), a.variants.config().explanation.Deadline)
	defer cancel()
	id, userID, err := a.reference.Target(c)
	if err != nil {
		return err
	}
	// Go notices that a client has left only once the request's body has been read.
	if _, err := httpserver.ReadBody(c.Writer, c.Request); err != nil {
		return err
	}
	err = a.variants.explainer().Explain(ctx, id, userID, func(text string) error {
		return sendEvent(c, gin.H{"text": text})
	})
	if err != nil {
		return err
	}
	return sendEvent(c, gin.H{"done": true, "order_id": id})
}

func sendEvent(c *gin.Context, event gin.H) error {
	data, err := json.Marshal(event)
	if err != nil {
		return err
	}
	c.Header("Content-Type", "text/event-stream")
	return httpserver.Send(c, fmt.Appendf(nil, "data: %s\n\n", data))
}
