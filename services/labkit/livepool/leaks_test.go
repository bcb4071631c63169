package livepool

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheStackOfALeakBeginsAtTheBorrowerAndIsKeptThroughAPatch(t *testing.T) {
	p := newPool(t, func(c *Config) { c.LeakThreshold = time.Millisecond })
	require.NoError(t, p.Use(t.Context(), func(context.Context, *pgx.Conn) error {
		until(t, func() bool { return len(p.Leaks()) == 1 })
		return nil
	}))
	reconfigure(p, func(c *Config) { c.LeakThreshold = 0 })
	require.Len(t, p.Leaks(), 1)
	assert.Contains(t, p.Leaks()[0].Stack[0], t.Name()+" ")
}
