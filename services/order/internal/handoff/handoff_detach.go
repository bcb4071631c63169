// BROKEN ON PURPOSE. Do not copy this file.
//
// It looks reasonable because the worker really is freed, as with an async servlet. What runs out is
// the executor, which is small and shared: one slow dependency starves everything else on it.
// The lab workers shows it.

package handoff

import (
	"github.com/gin-gonic/gin"

	"headroom/services/labkit/liveserver"
	"headroom/services/platform/gate"
)

// Detach is broken on purpose: it frees the worker and queues for a shared executor.
type Detach struct{ Executor gate.Limiter }

// Run implements Handoff.
func (h Detach) Run(c *gin.Context) error {
	liveserver.ReleaseWorker(c) // THE FLAW: the queue has only moved, to a pool that others need too
	ctx, release, err := h.Executor.Acquire(c.Request.Context())
	if err != nil {
		return err
	}
	defer release()
	c.Request = c.Request.WithContext(ctx)
	c.Next()
	return nil
}
