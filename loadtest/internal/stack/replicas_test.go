package stack_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/stack"
	"headroom/loadtest/internal/stack/stacktest"
)

func TestReplicasMigrateTogetherTakeEveryPatchAndAreReadAsOne(t *testing.T) {
	ctx := t.Context()
	scratch, err := stack.NewScratch(ctx, stack.ScratchOptions{Programs: stacktest.Programs(t)})
	require.NoError(t, err)
	defer func() { assert.NoError(t, scratch.Close()) }()
	s, err := scratch.StartShaped(ctx, stack.Shape{Replicas: 3, MaxConnections: 100}, nil)
	require.NoError(t, err)
	require.Len(t, s.Admins(ctx, "order"), 3)
	assert.Equal(t, s.Services["order"], s.Replicas["order"][0])

	require.NoError(t, s.Patch(ctx, map[string]string{"order.pool.size": "10"}))
	metrics, err := scrape.Read(ctx, s.Stack, "order")
	require.NoError(t, err)
	assert.InDelta(t, 3*10, metrics.Sum("headroom_gate_limit", "resource", "db"), 0)

	require.NoError(t, s.Restart(ctx, "order-3"))
	settings, err := s.SettingsOfAll(ctx)
	require.NoError(t, err)
	assert.Equal(t, []string{"10", "32"}, settings["order.pool.size"])

	require.NoError(t, s.Kill("order"))
	require.Error(t, s.Patch(ctx, map[string]string{"order.pool.size": "7"}))
	require.NoError(t, s.Restart(ctx, "order"))
	settings, err = s.SettingsOfAll(ctx)
	require.NoError(t, err)
	assert.Equal(t, []string{"32", "7"}, settings["order.pool.size"], "a dead replica does not keep a patch from the others")
}
