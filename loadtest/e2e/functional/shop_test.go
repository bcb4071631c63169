// Package functional tests the shop from outside, as real processes on a real PostgreSQL.
//
// Each top-level test starts one stack, and its subtests take turns on it. Every response from a
// public route is checked against docs/openapi.yaml, and the money is audited after every subtest.
package functional

import (
	"context"
	"fmt"
	"maps"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/audit"
	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/stack"
	"headroom/loadtest/internal/stack/stacktest"
)

func TestMain(m *testing.M) { os.Exit(stacktest.Main(m)) }

// patience is how long a test waits for a condition. The services wait longer still, so that nothing
// times out or is shed on a busy machine unless a test asks for it.
const patience = 30 * time.Second

type settings = map[string]string

func patientSettings() settings {
	const long = "2m"
	all := settings{
		"order.sessions.load_timeout": long,
		"order.summary.wait":          long,
		"order.reconcile.interval":    "50ms",
		"auth.cpu.wait":               long,
	}
	for _, service := range catalog.Services {
		all[service.Name+".request.deadline"] = long
		if service.Stub {
			all[service.Name+".latency"] = "0s"
		} else {
			all[service.Name+".pool.min_idle"] = "1"
			all[service.Name+".pool.acquire_timeout"] = long
			all[service.Name+".pool.statement_timeout"] = long
		}
		for _, other := range catalog.Services {
			if service.Name == "order" && service.Calls(other) {
				all["order."+other.Name+".wait"] = long
				all["order."+other.Name+".timeout"] = long
			}
		}
	}
	return all
}

// A fixture is a running stack as one test sees it.
type fixture struct {
	*stack.Running
	t          *testing.T
	db         *pgxpool.Pool
	initial    settings
	alice, bob string // the tokens of two users
	usedSKUs   *int
}

func openShop(t *testing.T, overrides settings, env ...string) fixture {
	t.Helper()
	chosen := patientSettings()
	maps.Copy(chosen, overrides)
	s := fixture{Running: stacktest.Start(t, chosen, env...), t: t, initial: catalog.Defaults(), usedSKUs: new(int)}
	maps.Copy(s.initial, chosen)

	var err error
	s.db, err = pgxpool.New(t.Context(), s.Database)
	require.NoError(t, err)
	t.Cleanup(s.db.Close)
	tokens := s.mint(2)
	s.alice, s.bob = tokens[0], tokens[1]
	return s
}

// run runs a subtest, and then requires that every order ends and that the money adds up.
func (s fixture) run(name string, test func(*testing.T, fixture)) {
	s.t.Run(name, func(t *testing.T) {
		s.t = t
		test(t, s)
		s.reconcile()
		require.Empty(t, s.audit().Violations)
	})
}

func (s fixture) audit() audit.Report {
	s.t.Helper()
	report, err := audit.Run(s.t.Context(), s.Stack)
	require.NoError(s.t, err)
	return report
}

// reconcile stands in for the passing of the patient deadline, and waits until nothing is pending.
func (s fixture) reconcile() {
	s.t.Helper()
	s.exec(`UPDATE orders SET reconcile_at = now() WHERE status = 'pending'`)
	s.settle()
}

func (s fixture) settle() {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	require.NoError(s.t, audit.Settle(ctx, s.Stack))
}

// set changes settings until the test ends.
func (s fixture) set(values settings) {
	s.t.Helper()
	require.NoError(s.t, s.Patch(s.t.Context(), values))
	s.t.Cleanup(func() {
		initial := settings{}
		for name := range values {
			initial[name] = s.initial[name]
		}
		require.NoError(s.t, s.Patch(context.Background(), initial))
	})
}

func (s fixture) kill(service string) {
	s.t.Helper()
	require.NoError(s.t, s.Kill(service))
}

func (s fixture) restart(service string) {
	s.t.Helper()
	require.NoError(s.t, s.Restart(context.Background(), service))
}

func (s fixture) mint(count int) []string {
	s.t.Helper()
	tokens, err := s.MintSessions(s.t.Context(), count)
	require.NoError(s.t, err)
	return tokens
}

// newSKU returns a product that nobody has ordered, so that a test can count what is its own.
func (s fixture) newSKU() string {
	*s.usedSKUs++
	return fmt.Sprintf("SKU-%d", 100+*s.usedSKUs)
}

// until polls on the test's goroutine, so unlike with require.Eventually a condition may fail the test.
func (s fixture) until(what string, holds func() bool) {
	s.t.Helper()
	for start := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		require.Less(s.t, time.Since(start), patience, "gave up waiting until %s", what)
	}
}

func checkoutModes(t *testing.T) []string {
	for _, d := range catalog.Declarations() {
		if d.Name == "order.checkout.mode" {
			require.NotEmpty(t, d.Choices)
			return d.Choices
		}
	}
	require.FailNow(t, "the catalog has no order.checkout.mode")
	return nil
}
