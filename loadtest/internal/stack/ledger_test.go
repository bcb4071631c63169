package stack

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func ledgerServedBy(t *testing.T, handler http.HandlerFunc) *Stack {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &Stack{Services: map[string]Endpoint{"payment": {Admin: server.URL}}}
}

func TestAPartOfTheLedgerNeverPassesForTheWhole(t *testing.T) {
	for body, want := range map[string]string{
		` `:                               "EOF",
		`{}`:                              "not a list",
		`[{"order_id":1}`:                 "cut short",
		`[{"order_id":1},`:                "EOF",
		`[{"order_id":2},{"order_id":1}]`: "not sorted",
	} {
		assert.ErrorContains(t, decodeCharges(strings.NewReader(body), func(Charge) bool { return true }), want, body)
	}
}

func TestAChargeIsHandedOverAsItArrivesAndSilenceEndsTheReading(t *testing.T) {
	s := ledgerServedBy(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, ` [{"order_id":1,"amount_cents":2},`)
		assert.NoError(t, http.NewResponseController(w).Flush())
		<-r.Context().Done()
	})
	for charge, err := range s.Charges(t.Context()) {
		require.NoError(t, err)
		assert.Equal(t, Charge{1, 2}, charge)
		break
	}
	assert.ErrorContains(t, s.readLedger(t.Context(), 50*time.Millisecond, func(Charge) bool { return true }), "sent nothing for 50ms")
}

func TestALedgerThatKeepsArrivingMayTakeAnyTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		body, stub := io.Pipe()
		go func() {
			for _, part := range strings.SplitAfter(`          [{"order_id":1}, {"order_id":2}]`, " ") {
				time.Sleep(ledgerSilence - time.Second)
				fmt.Fprint(stub, part)
			}
		}()
		alarm := time.AfterFunc(ledgerSilence, func() { stub.CloseWithError(context.DeadlineExceeded) })
		charges := 0
		require.NoError(t, decodeCharges(watchedReader{body, alarm, ledgerSilence}, func(Charge) bool {
			time.Sleep(time.Hour)
			charges++
			return true
		}))
		assert.Equal(t, 2, charges)
	})
}
