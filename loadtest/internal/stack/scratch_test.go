package stack_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/audit"
	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/stack"
	"headroom/loadtest/internal/stack/stacktest"
)

func TestMain(m *testing.M) { os.Exit(stacktest.Main(m)) }

func requirePaid(t *testing.T, s *stack.Stack, orders int) {
	t.Helper()
	report, err := audit.Run(t.Context(), s)
	require.NoError(t, err)
	require.Equal(t, audit.Report{Paid: orders, Charges: orders, Violations: []string{}}, report)
}

func TestAScratchStackInheritsNothingFromTheLastOrFromTheShell(t *testing.T) {
	t.Setenv("ORDER_POOL_SIZE", "77")
	scratch, err := stack.NewScratch(t.Context(), stack.ScratchOptions{Programs: stacktest.Programs(t)})
	require.NoError(t, err)
	defer func() { assert.NoError(t, scratch.Close()) }()

	first, err := scratch.Start(t.Context(), map[string]string{"order.pool.size": "10"})
	require.NoError(t, err)
	assert.Equal(t, "10", stacktest.Setting(t, first.Stack, "order.pool.size"))
	stacktest.RequireBuy(t, first.Stack)
	requirePaid(t, first.Stack, 1)
	_, err = scratch.Start(t.Context(), nil)
	require.ErrorContains(t, err, "has not been stopped")
	require.NoError(t, first.Stop())
	for name, endpoint := range first.Services {
		assert.ErrorIs(t, syscall.Kill(endpoint.PID, 0), syscall.ESRCH, name)
	}
	assert.Empty(t, first.Died())

	second, err := scratch.Start(t.Context(), nil)
	require.NoError(t, err)
	assert.Equal(t, catalog.Defaults()["order.pool.size"], stacktest.Setting(t, second.Stack, "order.pool.size"))
	requirePaid(t, second.Stack, 0)
}

func TestAPatchWithOneBadNameChangesNothing(t *testing.T) {
	s := stacktest.Start(t, nil)
	require.NoError(t, s.Patch(t.Context(), map[string]string{"auth.pool.size": "11", "payment.slots": "1000"}))

	err := s.Patch(t.Context(), map[string]string{"auth.pool.size": "12", "order.pool.sise": "12"})

	require.ErrorContains(t, err, "order.pool.size")
	assert.Equal(t, "11", stacktest.Setting(t, s.Stack, "auth.pool.size"))
	assert.Equal(t, "1000", stacktest.Setting(t, s.Stack, "payment.slots"))
}

func TestOnlyAnUnaskedEndIsADeathAndARestartKeepsThePorts(t *testing.T) {
	s := stacktest.Start(t, nil)
	require.NoError(t, s.Kill("order"))
	require.NoError(t, syscall.Kill(s.Services["loyalty"].PID, syscall.SIGKILL))
	require.ErrorContains(t, <-s.Died(), "loyalty ended (signal: killed)")

	for _, name := range []string{"order", "loyalty"} {
		assert.Zero(t, s.Current().Services[name].PID)
		require.NoError(t, s.Restart(t.Context(), name))
		assert.NotZero(t, s.Current().Services[name].PID)
		metrics, err := scrape.Read(t.Context(), s.Stack, name)
		require.NoError(t, err)
		assert.Contains(t, metrics, "headroom_gate_limit")
	}
	stacktest.RequireBuy(t, s.Stack)
}

func TestAProgramThatIsMissingOrCannotStartIsNamed(t *testing.T) {
	dir := t.TempDir()
	_, err := stack.NewScratch(t.Context(), stack.ScratchOptions{Programs: dir})
	require.ErrorContains(t, err, "make build")

	for _, service := range catalog.Services {
		require.NoError(t, os.WriteFile(filepath.Join(dir, service.Program), []byte("#!/bin/sh\nexec sleep 60\n"), 0o700))
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "auth"), []byte("#!/bin/sh\necho no luck >&2; exit 2\n"), 0o700))
	scratch, err := stack.NewScratch(t.Context(), stack.ScratchOptions{Programs: dir})
	require.NoError(t, err)
	defer func() { assert.NoError(t, scratch.Close()) }()

	_, err = scratch.Start(t.Context(), nil)
	assert.ErrorContains(t, err, "auth ended (exit status 2)\nno luck")
}
