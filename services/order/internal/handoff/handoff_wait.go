// BROKEN ON PURPOSE. Do not copy this file.
//
// It looks reasonable because the slow work now runs on a pool of its own, as with
// executor.submit(task).get(). What runs out is still the workers: each waits for its task.
// The lab workers shows it.

package handoff

import (
	"github.com/gin-gonic/gin"

	"headroom/services/platform/gate"
)

// Wait is broken on purpose: it keeps the worker while the executor does the work.
type Wait struct{ Executor gate.Limiter }

// Run implements Handoff.
func (h Wait) Run(c *gin.Context) error {
	// THE FLAW: the worker is still held.
	ctx, release, err := h.Executor.Acquire(c.Request.Context())
	if err != nil {
		return err
	}
	defer release()
	c.Request = c.Request.WithContext(ctx)
	c.Next()
	return nil
}
