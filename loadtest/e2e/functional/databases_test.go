package functional

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/shop"
	"headroom/loadtest/internal/stack"
	"headroom/loadtest/internal/stack/stacktest"
	"headroom/services/labkit/harness/localpg/pgtest"
)

func TestOtherPeoplesDatabases(t *testing.T) {
	t.Parallel()
	scratch, err := stack.NewScratch(t.Context(), stack.ScratchOptions{Programs: stacktest.Programs(t)})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, scratch.Close()) })

	t.Run("repeatable read, and pgxpool's parameters", func(t *testing.T) {
		s := openShopOn(t, scratch, "repeatable read", func(url string) string { return url + "&pool_max_conns=10&pool_min_conns=1" })
		s.run("every service works", everyServiceWorks)
		s.run("a read-only spell sheds writes, and ends by itself", readOnlySpell)
	})
	t.Run("serializable, behind PgBouncer", func(t *testing.T) {
		s := openShopOn(t, scratch, "serializable", func(url string) string { return pgtest.BehindPgBouncer(t, url, 12) })
		s.run("every service works", everyServiceWorks)
		assert.Zero(t, s.count(`SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'`))
	})
}

// openShopOn starts two replicas of order together, on an empty database that the services reach through route.
func openShopOn(t *testing.T, scratch *stack.Scratch, isolation string, route func(url string) string) fixture {
	s := fixture{t: t, initial: catalog.Defaults(), usedSKUs: new(int)}
	var err error
	s.Running, err = scratch.StartShaped(t.Context(), stack.Shape{Replicas: 2, Reroute: func(wiring map[string]string) (err error) {
		url := wiring["order.database.url"]
		s.db, err = pgxpool.New(t.Context(), url+"&default_transaction_read_only=off&default_transaction_isolation=read%20committed")
		require.NoError(t, err)
		t.Cleanup(s.db.Close)
		s.exec(fmt.Sprintf(`ALTER DATABASE headroom SET default_transaction_isolation = '%s'`, isolation))
		url = route(url)
		wiring["order.database.url"], wiring["auth.database.url"], wiring["tools.database.url"] = url, url, url
		return nil
	}}, patientSettings())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Stop()) })
	s.alice = s.mint(1)[0]
	return s
}

func (s fixture) logInAsDemo() shop.Request {
	return s.call("auth", http.MethodPost, "/api/sessions", `{"user":"demo1","password":"demo"}`)
}

func (s fixture) lookUpAPart() {
	s.t.Helper()
	lookup := s.call("tools", http.MethodPost, "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"database_lookup","arguments":{"id":7}}}`)
	require.NoError(s.t, s.Patch(s.t.Context(), settings{"tools.database_lookup.deadline": "1m"}))
	assert.Contains(s.t, string(s.send(lookup.WithHeader("Accept", "application/json, text/event-stream")).Body), "valve 7")
}

func everyServiceWorks(t *testing.T, s fixture) {
	sku := s.newSKU()
	for _, r := range s.race(8, []string{sku}, s.checkout(some(1, sku))) {
		s.expect(http.StatusOK, s.read(decode[shop.Order](s, http.StatusCreated, r).ID).WithToken(s.alice))
	}
	assert.Equal(t, 8, s.ordersOf(sku, "paid"))

	// The reconciler and a log-out are statements outside a transaction.
	require.NoError(t, s.Patch(t.Context(), settings{"payment.lose_reply_rate": "1"}))
	s.order(http.StatusAccepted, s.checkout(some(1, sku)).WithKey("lost"))
	require.NoError(t, s.Patch(t.Context(), settings{"payment.lose_reply_rate": "0"}))
	s.reconcile()

	token := decode[struct{ Token string }](s, http.StatusCreated, s.send(s.logInAsDemo())).Token
	tx, release := s.begin()
	defer release()
	_, err := tx.Exec(t.Context(), `UPDATE sessions SET expires_at = expires_at`)
	require.NoError(t, err)
	logOut := s.start(s.call("auth", http.MethodDelete, "/api/sessions/current", "").WithToken(token))
	s.until("auth waits for the row", func() bool {
		return s.count(`SELECT count(*) FROM pg_stat_activity WHERE application_name = 'auth' AND wait_event_type = 'Lock'`) > 0
	})
	require.NoError(t, tx.Commit(context.Background()))
	decode[any](s, http.StatusNoContent, <-logOut)
	s.lookUpAPart()
}

func readOnlySpell(t *testing.T, s fixture) {
	ready := func(service string) int { return s.send(s.call(service, http.MethodGet, "/ready", "")).Status }
	// As in a failover, the sessions end and the new ones are read-only for as long as they last.
	s.exec(`ALTER DATABASE headroom SET default_transaction_read_only = on`)
	const services = `FROM pg_stat_activity WHERE application_name IN ('order', 'auth', 'tools')`
	s.exec(`SELECT pg_terminate_backend(pid, 30000) ` + services)
	s.until("every service has reconnected", func() bool {
		return s.send(s.read(1).WithToken(s.alice)).Status == http.StatusOK && ready("tools") == http.StatusOK
	})
	s.until("auth has reconnected", func() bool {
		return s.send(s.call("auth", http.MethodGet, "/api/sessions/current", "").WithToken(s.alice)).Status == http.StatusOK
	})

	before, checkout := s.state(), s.checkout(some(1, s.newSKU())).WithKey("during the failover")
	for _, write := range []shop.Request{checkout, s.logInAsDemo()} {
		r := s.send(write)
		assert.Equal(t, "db", decode[shop.Problem](s, http.StatusServiceUnavailable, r).Resource)
		assert.NotEmpty(t, r.Header.Get("Retry-After"))
	}
	assert.Equal(t, before, s.state())
	assert.Equal(t, []int{http.StatusServiceUnavailable, http.StatusServiceUnavailable}, []int{ready("order"), ready("auth")})

	s.exec(`ALTER DATABASE headroom RESET default_transaction_read_only`)
	s.until("writes work", func() bool {
		// A checkout's second transaction can get a connection that is still read-only. The reconciler then finishes it.
		s.exec(`UPDATE orders SET reconcile_at = now() WHERE status = 'pending'`)
		return s.send(checkout).Status == http.StatusCreated && s.send(s.logInAsDemo()).Status == http.StatusCreated
	})
	s.until("the services are ready", func() bool { return ready("order") == http.StatusOK && ready("auth") == http.StatusOK })
}
