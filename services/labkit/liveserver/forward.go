package liveserver

import (
	"context"
	"net/http"

	"github.com/gin-gonic/gin"

	"headroom/services/labkit/liveconfig"
	"headroom/services/platform/httpserver"
)

// These are httpserver's.
const (
	AdminOffset  = httpserver.AdminOffset
	MaxBodyBytes = httpserver.MaxBodyBytes
)

// Main is httpserver.Main for settings that can change while the service runs.
func Main[C any](service string, declare func(*C, liveconfig.Declarer), run func(context.Context, *liveconfig.Live[C]) error) {
	httpserver.Main(service, func(service string, environ []string) (*liveconfig.Live[C], error) {
		return liveconfig.Load(service, declare, environ)
	}, run)
}

// Handle is httpserver.Handle.
func Handle(handler func(*gin.Context) error) gin.HandlerFunc { return httpserver.Handle(handler) }

// JSON is httpserver.JSON.
func JSON(status int, handler func(http.ResponseWriter, *http.Request) (any, error)) http.Handler {
	return httpserver.JSON(status, handler)
}

// ReadJSON is httpserver.ReadJSON.
func ReadJSON(w http.ResponseWriter, r *http.Request, v any) error {
	return httpserver.ReadJSON(w, r, v)
}

// ReadBody is httpserver.ReadBody.
func ReadBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	return httpserver.ReadBody(w, r)
}

// BearerToken is httpserver.BearerToken.
func BearerToken(r *http.Request) (string, error) { return httpserver.BearerToken(r) }

// IsLoopback is httpserver.IsLoopback.
func IsLoopback(hostPort string) bool { return httpserver.IsLoopback(hostPort) }
