package payment

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"regexp"

	"github.com/gin-gonic/gin"

	"headroom/services/platform/httpserver"
	"headroom/services/platform/problem"
	"headroom/stubs/internal/provider"
)

// A key with a slash could be charged but never voided, for it would not fit the route.
var keyPattern = regexp.MustCompile(`^[^/[:^graph:]]{1,255}$`)

type routes struct {
	ledger *ledger
	stub   *provider.Provider
	config func() *Config
}

// charge answers 200 with the state of the key, whether or not this call decided it.
func (r routes) charge(c *gin.Context) error {
	var wanted charge
	if err := httpserver.ReadJSON(c.Writer, c.Request, &wanted); err != nil {
		return err
	}
	if wanted.OrderID < 1 || wanted.AmountCents < 1 {
		return problem.New(http.StatusUnprocessableEntity, "order_id and amount_cents must both be positive")
	}
	proposal := entry{State: charged, charge: wanted}
	if provider.Chance(r.config().declineRate) {
		proposal.State = declined
	}
	// Without a key every call is a new charge.
	decided, fresh, err := r.decide(c, cmp.Or(c.GetHeader("Idempotency-Key"), rand.Text()), proposal)
	switch {
	case err != nil:
		return err
	case decided.State != voided && decided.charge != wanted:
		return problem.New(http.StatusUnprocessableEntity, "this Idempotency-Key was already used for another charge")
	case fresh && provider.Chance(r.config().loseReplyRate):
		conn, _, err := c.Writer.Hijack()
		if err != nil {
			return err
		}
		return conn.Close()
	}
	c.JSON(http.StatusOK, decided)
	return nil
}

// void closes a key that has not been used. A charge that was already made stands, but if its key has
// been forgotten the answer is "voided" all the same.
func (r routes) void(c *gin.Context) error {
	decided, _, err := r.decide(c, c.Param("key"), entry{State: voided})
	if err != nil {
		return err
	}
	c.JSON(http.StatusOK, decided)
	return nil
}

// find lists the charges with a reference, which is the key that they were sent with. A provider
// forgets how to answer a repeat, but keeps its charges.
func (r routes) find(c *gin.Context) error {
	reference := c.Param("reference")
	var charges []charge
	err := r.work(c, reference, func() (err error) {
		charges, err = r.ledger.find(reference)
		return err
	})
	if err != nil {
		return err
	}
	c.JSON(http.StatusOK, gin.H{"charges": charges})
	return nil
}

func (r routes) decide(c *gin.Context, key string, proposal entry) (decided entry, fresh bool, err error) {
	err = r.work(c, key, func() (err error) {
		decided, fresh, err = r.ledger.decide(key, proposal, r.config().keyLifetime)
		return err
	})
	return decided, fresh, err
}

func (r routes) work(c *gin.Context, key string, do func() error) error {
	if !keyPattern.MatchString(key) {
		return problem.New(http.StatusUnprocessableEntity, "a key is 1 to 255 visible ASCII characters, with no slash")
	}
	if provider.Chance(r.config().refuseRate) {
		return problem.New(http.StatusForbidden, "this call was refused because of refuse_rate")
	}
	return r.stub.Do(c.Request.Context(), do)
}
