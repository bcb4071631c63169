package stack_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/stack"
	"headroom/loadtest/internal/stack/stacktest"
)

func TestEachReplicaGetsItsOwnSettingsBack(t *testing.T) {
	const latency = "shipping.latency"
	var replicas []stack.Endpoint
	for _, started := range []string{"1ms", "2ms"} {
		replicas = append(replicas, stacktest.Start(t, map[string]string{latency: started}).Services["shipping"])
	}
	s := &stack.Stack{Services: map[string]stack.Endpoint{"shipping": replicas[0]}, Replicas: map[string][]stack.Endpoint{"shipping": replicas}}
	each := func() []string {
		all, err := s.SettingsOfAll(t.Context())
		require.NoError(t, err)
		return all[latency]
	}
	require.NoError(t, stack.Alone("shipping", replicas[1].Admin).Patch(t.Context(), map[string]string{latency: "3ms"}))
	restore, err := s.Remember(t.Context())
	require.NoError(t, err)

	require.NoError(t, s.Patch(t.Context(), map[string]string{latency: "1s"}))
	require.NoError(t, restore(t.Context()))
	assert.Equal(t, []string{"1ms", "3ms"}, each())
	require.NoError(t, s.Reset(t.Context()))
	assert.Equal(t, []string{"1ms", "2ms"}, each())
}
