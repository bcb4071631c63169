package summary

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
)

// Gate admits a summary as a whole.
var Gate = gate.Spec{Name: "summary", Kind: gate.Admission}

// Config bounds the wait for admission.
type Config struct{ Queue gate.Config }

// Declare declares the settings.
func (c *Config) Declare(d envconfig.Declarer) {
	c.Queue.DeclareQueue(d, 75*time.Millisecond)
}

// Admission sizes admission to the tightest bulkhead. An admitted summary then finds a permit free at
// each, unless calls linger there for callers who have gone. So none is spent on a request that
// another bulkhead goes on to reject.
func (c Config) Admission(dependency func(name string) outbound.Config) gate.Config {
	config := c.Queue
	for _, p := range new(Summary).parts() {
		if limit := dependency(p.dependency).Bulkhead.Limit; limit > 0 && (config.Limit == 0 || limit < config.Limit) {
			config.Limit = limit
		}
	}
	return config
}

// Service builds summaries.
type Service struct {
	DB        dbpool.DB
	Admission gate.Limiter
	Client    func(name string) outbound.Caller
}

// Get asks the dependencies at once, and waits for them all even if one fails. Cancelling the
// others, as errgroup.WithContext would, frees our permits but not their slots: one dependency that
// fails fast would then let unlimited calls through to the others.
func (s *Service) Get(ctx context.Context, id, userID int64) (Summary, error) {
	ctx, release, err := s.Admission.Acquire(ctx)
	if err != nil {
		return Summary{}, err
	}
	defer release()

	var summary Summary
	if err := s.DB.Use(ctx, func(ctx context.Context, conn *pgx.Conn) (err error) {
		summary.Order, err = store.Find(ctx, conn, id, userID)
		return err
	}); err != nil {
		return Summary{}, err
	}

	var calls errgroup.Group
	for _, p := range summary.parts() {
		calls.Go(func() error {
			response, err := s.Client(p.dependency).Get(ctx, fmt.Sprintf("/orders/%d", id), nil)
			if err != nil {
				return err
			}
			return response.Decode(p.answer)
		})
	}
	err = calls.Wait()
	return summary, err
}
