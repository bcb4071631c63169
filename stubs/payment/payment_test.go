package payment

import (
	"context"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"headroom/stubs/internal/stubtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	order         = `{"order_id":1,"amount_cents":500}`
	chargedAnswer = `{"state":"charged","order_id":1,"amount_cents":500}`
	voidedAnswer  = `{"state":"voided"}`
	oneCharge     = "[" + order + "]"
)

type stub struct {
	stubtest.Stub
	t *testing.T
}

func start(t *testing.T, environ ...string) stub {
	defaults := []string{"PAYMENT_LATENCY=0s", "PAYMENT_LEDGER_SYNC=false", "PAYMENT_LEDGER_PATH=" + filepath.Join(t.TempDir(), "ledger")}
	return stub{stubtest.Start(t, "payment", (*Config).Declare, Run, append(defaults, environ...)...), t}
}

func (s stub) post(ctx context.Context, key, body string) (int, string) {
	return stubtest.Call(ctx, http.MethodPost, s.URL+"/charges", body, http.Header{"Idempotency-Key": {key}})
}

func (s stub) charge(key string) string {
	_, body := s.post(s.t.Context(), key, order)
	return body
}

func (s stub) void(key string) string {
	_, body := stubtest.Call(s.t.Context(), http.MethodPost, s.URL+"/charges/"+key+"/void", "", nil)
	return body
}

func (s stub) ledger() string {
	_, body := stubtest.Call(s.t.Context(), http.MethodGet, s.Admin+"/ledger", "", nil)
	return body
}

func TestAKeySentManyTimesAtOnceIsChargedOnce(t *testing.T) {
	s := start(t)
	var calls sync.WaitGroup
	for range 20 {
		calls.Go(func() { assert.Equal(t, chargedAnswer, s.charge("k")) })
	}
	calls.Wait()
	assert.Equal(t, oneCharge, s.ledger())
}

func TestWithoutAKeyEveryCallIsACharge(t *testing.T) {
	s := start(t)
	s.charge("")
	s.charge("")
	assert.Equal(t, "["+order+","+order+"]", s.ledger())
}

func TestABadChargeIsRefusedAndWritesNothing(t *testing.T) {
	s := start(t)
	s.charge("used")
	for _, c := range []struct{ key, body, want string }{
		{"used", `{"order_id":1,"amount_cents":501}`, "already used"},
		{"k", `{"order_id":1,"amount_cents":-1}`, "positive"},
		{strings.Repeat("k", 256), order, "1 to 255"},
		{"could/not/be/voided", order, "slash"},
	} {
		status, body := s.post(t.Context(), c.key, c.body)
		assert.Equal(t, http.StatusUnprocessableEntity, status)
		assert.Contains(t, body, c.want)
	}
	assert.Equal(t, oneCharge, s.ledger())
}

func TestTheFirstOfChargeAndVoidStandsEvenAfterARestart(t *testing.T) {
	path := "PAYMENT_LEDGER_PATH=" + filepath.Join(t.TempDir(), "my ledger")
	for range 2 {
		s := start(t, path)
		assert.Equal(t, voidedAnswer, s.void("void-first"))
		assert.Equal(t, voidedAnswer, s.charge("void-first"))
		assert.Equal(t, chargedAnswer, s.charge("charge-first"))
		assert.Equal(t, chargedAnswer, s.void("charge-first"))
		s.Stop()
	}
	s := start(t, path)
	assert.Equal(t, voidedAnswer, s.charge("void-first"))
	assert.Equal(t, oneCharge, s.ledger())
}

// occupy takes the only slot for long enough to queue a call behind it.
func (s stub) occupy() {
	s.Patch(s.t, `{"slots": 1, "latency": "1s"}`)
	go s.void("other")
	s.AwaitMetric(s.t, `headroom_gate_in_use{resource="capacity"} 1`)
}

func TestAChargeStillQueuedWhenItsKeyIsVoidedTakesNoMoney(t *testing.T) {
	s := start(t)
	s.occupy()
	queued := make(chan string, 1)
	go func() { queued <- s.charge("k") }()
	s.AwaitMetric(t, `headroom_gate_waiting{resource="capacity"} 1`)
	s.Patch(t, `{"slots": 0, "latency": "0s"}`) // lets the void overtake
	assert.Equal(t, voidedAnswer, s.void("k"))
	assert.Equal(t, voidedAnswer, <-queued)
	assert.Equal(t, "[]", s.ledger())
}

func TestAQueuedChargeIsMadeAfterItsClientLeft(t *testing.T) {
	s := start(t, "PAYMENT_QUEUE_LIMIT=1")
	s.occupy()
	ctx, leave := context.WithCancel(t.Context())
	go s.post(ctx, "k", order)
	s.AwaitMetric(t, `headroom_gate_waiting{resource="capacity"} 1`)
	leave()
	assert.Contains(t, s.charge("shed"), `"resource":"capacity"`)
	s.Patch(t, `{"latency": "0s"}`)
	s.AwaitMetric(t, `headroom_gate_hold_seconds_count{resource="capacity"} 2`)
	assert.Equal(t, oneCharge, s.ledger())
}

func TestALostReplyChargesAndTheRepeatSaysSo(t *testing.T) {
	s := start(t, "PAYMENT_LOSE_REPLY_RATE=1")
	status, _ := s.post(t.Context(), "k", order)
	require.Zero(t, status)
	assert.Equal(t, oneCharge, s.ledger())
	assert.Equal(t, chargedAnswer, s.charge("k"))
	s.AwaitMetric(t, `headroom_gate_in_use{resource="connections"} 0`)
}

func TestADeclineIsFinalAndAnErrorIsNot(t *testing.T) {
	s := start(t, "PAYMENT_DECLINE_RATE=1")
	assert.Contains(t, s.charge("declined"), `"state":"declined"`)
	s.Patch(t, `{"decline_rate": 0, "error_rate": 1}`)
	assert.Contains(t, s.charge("failed"), "error_rate")
	assert.Equal(t, "[]", s.ledger())

	s.Patch(t, `{"error_rate": 0}`)
	assert.Contains(t, s.charge("declined"), `"state":"declined"`)
	assert.Equal(t, chargedAnswer, s.charge("failed"))
}

func (s stub) find(reference string) string {
	_, body := stubtest.Call(s.t.Context(), http.MethodGet, s.URL+"/charges/"+reference, "", nil)
	return body
}

func TestAForgottenKeyIsChargedAgainOrVoidedAndItsChargeStands(t *testing.T) {
	s := start(t)
	assert.JSONEq(t, `{"charges":[]}`, s.find("repeated"))
	s.charge("repeated")
	s.charge("voided")

	s.Patch(t, `{"key_lifetime": "1ns"}`)
	assert.Equal(t, chargedAnswer, s.charge("repeated"))
	assert.Equal(t, voidedAnswer, s.void("voided"))
	assert.JSONEq(t, `{"charges":[`+order+","+order+`]}`, s.find("repeated"))
	assert.JSONEq(t, `{"charges":`+oneCharge+`}`, s.find("voided"))

	s.Patch(t, `{"key_lifetime": "1h"}`)
	assert.Equal(t, chargedAnswer, s.charge("repeated"))
	assert.Equal(t, voidedAnswer, s.charge("voided"), "the latest use of a key is the one that is remembered")
	assert.Equal(t, "["+order+","+order+","+order+"]", s.ledger())
}
