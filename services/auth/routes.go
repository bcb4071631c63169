package auth

import (
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"headroom/services/auth/internal/accounts"
	"headroom/services/labkit/liveserver"
	"headroom/services/platform/httpserver"
	"headroom/services/platform/problem"
)

const maxMinted = 100_000

type routes struct{ accounts *accounts.Service }

func (r routes) register(srv *liveserver.Server) {
	srv.Public.POST("/api/sessions", handle(r.logIn))
	srv.Public.GET("/api/sessions/current", handle(r.introspect))
	srv.Public.DELETE("/api/sessions/current", handle(r.logOut))
	srv.Admin.Handle("POST /sessions", httpserver.JSON(http.StatusCreated, r.mint))
}

func handle(handler func(*gin.Context) error) gin.HandlerFunc {
	return httpserver.Handle(func(c *gin.Context) error {
		c.Header("Cache-Control", "no-store")
		err := handler(c)
		if errors.Is(err, accounts.ErrBadPassword) || errors.Is(err, accounts.ErrBadToken) {
			return problem.New(http.StatusUnauthorized, "%v", err)
		}
		return err
	})
}

func (r routes) logIn(c *gin.Context) error {
	var body struct {
		User     string `json:"user"`
		Password string `json:"password"`
	}
	if err := httpserver.ReadJSON(c.Writer, c.Request, &body); err != nil {
		return err
	}
	if body.User == "" || body.Password == "" {
		return problem.New(http.StatusUnprocessableEntity, "user and password are both required")
	}
	token, err := r.accounts.LogIn(c.Request.Context(), body.User, body.Password)
	if err != nil {
		c.Header("Connection", "close") // an idle connection holds nearly as much memory as a place in the queue
		return err
	}
	c.JSON(http.StatusCreated, gin.H{"token": token})
	return nil
}

func (r routes) introspect(c *gin.Context) error {
	token, err := httpserver.BearerToken(c.Request)
	if err != nil {
		return err
	}
	session, err := r.accounts.Find(c.Request.Context(), token)
	if err != nil {
		return err
	}
	c.JSON(http.StatusOK, session)
	return nil
}

func (r routes) logOut(c *gin.Context) error {
	token, err := httpserver.BearerToken(c.Request)
	if err != nil {
		return err
	}
	if err := r.accounts.LogOut(c.Request.Context(), token); err != nil {
		return err
	}
	c.Status(http.StatusNoContent)
	return nil
}

// mint lets a load test have many sessions without paying for a password hash each.
func (r routes) mint(w http.ResponseWriter, request *http.Request) (any, error) {
	var body struct {
		Count int `json:"count"`
	}
	if err := httpserver.ReadJSON(w, request, &body); err != nil {
		return nil, err
	}
	if body.Count < 1 || body.Count > maxMinted {
		return nil, problem.New(http.StatusUnprocessableEntity, "count must be 1 to %d", maxMinted)
	}
	tokens, err := r.accounts.Mint(request.Context(), body.Count)
	return map[string][]string{"tokens": tokens}, err
}
