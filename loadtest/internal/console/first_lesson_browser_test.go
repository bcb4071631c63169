package console_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/browsertest"
)

// theHintsFollowTheDemo goes down the table of the opening demo in docs/teaching.md.
func theHintsFollowTheDemo(t *testing.T, r *room, b browsertest.Browser) {
	b.Click(`[value="controls"]`)
	for _, row := range []struct {
		do   func()
		hint string
	}{
		{func() { b.Click("#first-lesson") }, "payment to 200ms"},
		{func() { r.set(t, "payment.latency", "200ms") }, "Press Diagnose"},
		{func() { b.Click("#diagnose") }, "pool size to 32"},
		{func() { r.set(t, "order.pool.size", "32") }, "payment to 600ms"},
		{func() { r.set(t, "payment.latency", "600ms") }, "mode to split_tx"},
		{func() { r.set(t, "order.checkout.mode", "split_tx") }, "Press Reset"},
	} {
		row.do()
		b.Await(`text('#step').includes('` + row.hint + `')`)
		assert.Equal(t, row.hint == "mode to split_tx", b.Is(`text('#step').includes('split_tx')`), row.hint)
	}
	b.Click("#reset")
	b.Await(`$('#reset').ariaBusy === 'false' && !text('#step')`)
	b.Click(`[value="labs"]`)
}
