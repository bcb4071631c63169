package functional

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/shop"
)

// endless makes an explanation outlast any test.
var endless = settings{"shipping.explanation.words": "1000", "shipping.explanation.interval": "1s"}

func (s fixture) explanation(id int64) shop.Request {
	return s.call("order", http.MethodPost, fmt.Sprintf("/api/orders/%d/explanation", id), "")
}

// listen returns once an explanation's first word has come. Closing what it returns leaves.
func (s fixture) listen(id int64) io.ReadCloser {
	s.t.Helper()
	url := fmt.Sprintf("%s/api/orders/%d/explanation", s.Services["order"].URL, id)
	response, err := http.Post(url, "application/json", strings.NewReader("{}"))
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = response.Body.Close() })
	first, err := bufio.NewReader(response.Body).ReadString('\n')
	require.NoError(s.t, err)
	require.Equal(s.t, `data: {"text":"Order "}`+"\n", first)
	return response.Body
}

func (s fixture) explanationsOf(id int64) int {
	return s.count(`SELECT count(*) FROM explanations WHERE order_id = $1`, id)
}

func (s fixture) untilNoStreamIsLeft() {
	s.t.Helper()
	s.until("every slot is free", func() bool {
		return s.inUse("order", "db")+s.inUse("order", "streams")+s.inUse("order", "shipping")+s.inUse("shipping", "workers") == 0
	})
}

func TestExplanations(t *testing.T) {
	t.Parallel()
	s := openShop(t, settings{
		"order.explanation.deadline": "1m", "order.explanation.streams": "3", "order.pool.size": "3",
		"order.shipping.breaker.enabled": "false", "order.reconcile.interval": "1m",
		"shipping.explanation.words": "3", "shipping.explanation.interval": "0s",
	})
	for mode, held := range map[string]int{"held": 3, "released": 0} {
		s.set(settings{"order.explanation.mode": mode})
		s.exec(`DELETE FROM explanations`)
		s.run(mode+": a whole answer is streamed and saved", wholeExplanation)
		s.run(mode+": only its owner gets an order explained", explanationOwnership)
		s.run(mode+": half an answer fails and is not saved", halfAnExplanation)
		s.run(mode+": what three streams hold until their clients leave", func(t *testing.T, s fixture) { threeStreams(t, s, held) })
	}
}

func wholeExplanation(t *testing.T, s fixture) {
	for range 2 {
		got := s.send(s.explanation(7))
		require.NoError(t, got.Err)
		assert.Equal(t, "text/event-stream", got.Header.Get("Content-Type"))
		assert.Equal(t, []string{
			`data: {"text":"Order "}`, `data: {"text":"7 "}`, `data: {"text":"is "}`, `data: {"done":true,"order_id":7}`, "",
		}, strings.Split(string(got.Body), "\n\n"))
		assert.Equal(t, 1, s.count(`SELECT count(*) FROM explanations WHERE order_id = 7 AND text = 'Order 7 is '`))
	}
}

func explanationOwnership(t *testing.T, s fixture) {
	id := s.order(http.StatusCreated, s.checkout(some(1, s.newSKU()))).ID
	s.expect(http.StatusNotFound, s.explanation(id))
	s.expect(http.StatusNotFound, s.explanation(id).WithToken(s.bob))
	s.expect(http.StatusUnauthorized, s.explanation(id).WithToken("unknown"))
	assert.Zero(t, s.explanationsOf(id))
	assert.Equal(t, http.StatusOK, s.send(s.explanation(id).WithToken(s.alice)).Status)
	assert.Equal(t, 1, s.explanationsOf(id))
}

func halfAnExplanation(t *testing.T, s fixture) {
	s.set(settings{"shipping.error_rate": "1"})
	assert.Equal(t, "shipping", s.problem(http.StatusBadGateway, s.explanation(8)).Resource)

	s.set(settings{"shipping.error_rate": "0"})
	s.set(endless)
	answer := s.listen(8)
	s.kill("shipping")
	_, err := io.ReadAll(answer)
	s.restart("shipping")
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)

	s.set(endless)
	s.set(settings{"order.explanation.deadline": "300ms"})
	assert.NotContains(t, string(s.send(s.explanation(8)).Body), `"done"`)
	s.untilNoStreamIsLeft()
	assert.Zero(t, s.explanationsOf(8))
}

func threeStreams(t *testing.T, s fixture, held int) {
	s.set(endless)
	answers := []io.Closer{s.listen(9), s.listen(9), s.listen(9)}
	s.until(fmt.Sprint(held, " connections are in use"), func() bool { return s.inUse("order", "db") == held })
	assert.Equal(t, 3, s.inUse("order", "shipping"))
	assert.Zero(t, s.count(`SELECT count(*) FROM pg_stat_activity
		WHERE datname = current_database() AND state = 'idle in transaction' AND query LIKE '%order_items%'`))
	if held > 0 {
		s.set(settings{"order.pool.acquire_timeout": "50ms"})
		assert.Equal(t, "db", s.problem(http.StatusServiceUnavailable, s.read(1)).Resource)
	} else {
		s.expect(http.StatusOK, s.read(1))
		assert.Equal(t, "streams", s.problem(http.StatusServiceUnavailable, s.explanation(9)).Resource)
	}

	for _, answer := range answers {
		require.NoError(t, answer.Close())
	}
	s.untilNoStreamIsLeft()
	assert.Zero(t, s.explanationsOf(9))
}
