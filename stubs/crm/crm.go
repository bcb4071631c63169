// Package crm is the stub for a customer database whose tokens expire and are slow to get.
package crm

import (
	"context"
	"fmt"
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

// Port is the default public port.
const Port = 8087

const customers = 1000

var tokenGate = gate.Spec{Name: "token", Kind: gate.Admission}

// Gates lists the stub's gates.
func Gates() []gate.Spec { return append(provider.Gates(), tokenGate) }

// Config is the stub's settings.
type Config struct {
	stub                   provider.Config
	tokenTTL, tokenLatency time.Duration
}

// Declare declares the settings.
func (c *Config) Declare(d envconfig.Declarer) {
	c.stub.Declare(d, Port, 20*time.Millisecond)
	d.Duration(&c.tokenTTL, "token.ttl", time.Minute, time.Millisecond, 24*time.Hour, "Age at which a token is refused. It applies to tokens already issued too.")
	d.Duration(&c.tokenLatency, "token.latency", 300*time.Millisecond, 0, gate.MaxWait, "Time to issue a token.")
}

// Run serves until ctx ends.
func Run(ctx context.Context, live *liveconfig.Live[Config]) error {
	srv, err := liveserver.New(ctx, "crm", live.Get().stub.Server, live)
	if err != nil {
		return err
	}
	r := routes{
		config:  live.Get,
		stub:    provider.New(srv.Gates, func() provider.Config { return live.Get().stub }),
		issuing: gate.New(srv.Gates.Add(tokenGate), gate.Config{}),
		signer:  newSigner(),
	}
	live.Watch(func(c Config) {
		srv.Configure(c.stub.Server)
		r.stub.Configure(c.stub)
	})
	srv.Public.POST("/token", httpserver.Handle(r.token))
	srv.Public.GET("/customers/:id", httpserver.Handle(r.customer))
	return srv.Run(ctx)
}

type routes struct {
	config  func() *Config
	stub    *provider.Provider
	issuing *gate.Gate // unlimited: it is there to count refreshes
	signer  signer
}

func (r routes) token(c *gin.Context) error {
	ctx, release, err := r.issuing.Acquire(c.Request.Context())
	if err != nil {
		return err
	}
	defer release()
	select {
	case <-time.After(r.config().tokenLatency):
	case <-ctx.Done():
		return ctx.Err()
	}
	c.JSON(http.StatusOK, gin.H{
		"access_token": r.signer.sign(time.Now()), "token_type": "Bearer", "expires_in": r.config().tokenTTL.Seconds(),
	})
	return nil
}

func (r routes) customer(c *gin.Context) error {
	token, err := httpserver.BearerToken(c.Request)
	if err != nil {
		return err
	}
	if issued, ok := r.signer.verify(token); !ok || time.Since(issued) >= r.config().tokenTTL {
		return problem.New(http.StatusUnauthorized, "the token is unknown or has expired; POST /token gives another")
	}
	id, err := strconv.Atoi(c.Param("id"))
	if err != nil || id < 1 || id > customers {
		return problem.New(http.StatusNotFound, "a customer's id is a whole number from 1 to %d, not %.40q", customers, c.Param("id"))
	}
	var answer gin.H
	if err := r.stub.Do(c.Request.Context(), func() error {
		answer = gin.H{"id": id, "name": fmt.Sprintf("Customer %d", id), "tier": [...]string{"gold", "silver", "bronze"}[id%3]}
		return nil
	}); err != nil {
		return err
	}
	c.JSON(http.StatusOK, answer)
	return nil
}
