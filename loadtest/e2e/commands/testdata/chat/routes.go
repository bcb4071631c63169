package main

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"example.com/chat/internal/platform/httpserver"
	"example.com/chat/internal/platform/outbound"
	"example.com/chat/internal/platform/problem"
)

func addRoutes(srv *httpserver.Server, clients outbound.Clients) {
	limits := httpserver.Limits{Deadline: 5 * time.Minute, BodyBytes: 1 << 20}
	srv.Route(http.MethodPost, "/chat", limits, httpserver.Handle(func(c *gin.Context) error {
		var prompt json.RawMessage
		if err := httpserver.ReadJSON(c.Writer, c.Request, &prompt); err != nil {
			return err
		}
		stream, err := clients.Of("model").Stream(c.Request.Context(), outbound.Request{Method: http.MethodPost, Path: "/v1/chat", Body: prompt})
		if err != nil {
			return err
		}
		defer stream.Close() // gives the permit back
		if stream.Status != http.StatusOK {
			return problem.New(http.StatusBadGateway, "the model answered %d", stream.Status)
		}
		c.Header("Content-Type", "text/event-stream")
		for piece := make([]byte, 4096); ; {
			n, err := stream.Read(piece)
			if n > 0 {
				if err := httpserver.Send(c, piece[:n]); err != nil {
					return err
				}
			}
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
	}))
}
