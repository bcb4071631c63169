package labfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/spec"
)

// playable has its key play on line 25.
var playable = strings.Replace(sample, "faults:", "  - {name: users, request: read, vus: 5, think: 1s, deadline: 2s}\nfaults:", 1) + `play:
  sliders:
    - {label: Connections, setting: order.pool.size, from: 1, to: 80}
    - {label: Payment takes, setting: payment.latency, from: 10ms, to: 1s}
    - {label: Checkouts, stream: checkout, from: 10, to: 200}
  challenge:
    text: Make them succeed.
    goodput: {checkout: 98}
    with: {payment.latency: 200ms, checkout: 100}
`

func TestPlayIsReadWithItsDurationsInMilliseconds(t *testing.T) {
	lab, err := open(t, playable)
	require.NoError(t, err)
	assert.Equal(t, &spec.Play{
		Sliders: []spec.Slider{
			{Name: "order.pool.size", Label: "Connections", From: 1, To: 80, Step: 1},
			{Name: "payment.latency", Label: "Payment takes", From: 10, To: 1000, Step: 5, Duration: true},
			{Name: "checkout", Label: "Checkouts", From: 10, To: 200, Step: 1},
		},
		Challenge: spec.Challenge{
			Text: "Make them succeed.", Window: "steady",
			Goodput: map[string]float64{"checkout": 98}, With: map[string]float64{"payment.latency": 200, "checkout": 100},
		},
	}, lab.Play)
}

func TestAMistakeInPlayIsNamedWithItsLine(t *testing.T) {
	for _, c := range []struct{ from, to, line, want string }{
		{"  sliders:", "  slider:", "26", `did you mean "sliders"`},
		{"  challenge:", "    - {label: Wait, setting: order.payment.wait, from: 0s, to: 1s}\n  challenge:", "26", "1 to 3 items, not 4"},
		{"label: Connections, ", "", "27", `"label" is missing`},
		{"setting: order.pool.size, ", "", "27", "either setting or stream"},
		{"setting: order.pool.size", "setting: order.pool.size, stream: checkout", "27", "either setting or stream"},
		{"setting: order.pool.size", "setting: order.pool.sise", "27", "did you mean order.pool.size"},
		{"setting: order.pool.size", "setting: order.checkout.mode", "27", "not a count or a duration"},
		{"setting: order.pool.size", "setting: payment.error_rate", "27", "not a count or a duration"},
		{"setting: order.pool.size", "setting: order.priority.enabled", "27", "not a count or a duration"},
		{"from: 1, to: 80", "from: 0, to: 80", "27", "order.pool.size"},
		{"from: 1, to: 80", "from: 80, to: 1", "27", "to must be above from"},
		{"from: 10ms", "from: 10", "28", "payment.latency"},
		{"stream: checkout", "stream: chekout", "29", `did you mean "checkout"`},
		{"stream: checkout", "stream: users", "29", "has vus and no rate"},
		{"stream: checkout", "setting: order.pool.size", "29", "has two sliders"},
		{"from: 10, to: 200", "from: 0.5, to: 200", "29", "from must be a number from 1"},
		{"    text: Make them succeed.\n", "", "30", `"text" is missing`},
		{"text: Make them succeed.", "text: A\n    window: stedy", "32", `did you mean "steady"`},
		{"{checkout: 98}", "{}", "30", "at least one stream"},
		{"{checkout: 98}", "98", "32", "goodput must be a mapping"},
		{"{checkout: 98}", "{checkout: 98, users: 1, user: 1}", "32", `unknown stream "user"`},
		{"{checkout: 98}", "{checkout: 98%}", "32", "checkout must be a number"},
		{"with: {payment.latency", "with: {order.payment.wait", "33", `"order.payment.wait" has no slider`},
		{"200ms, checkout: 100", "202ms, checkout: 100", "33", "does not stop at 202ms"},
		{"200ms, checkout: 100", "200ms, checkout: 300", "33", "does not stop at 300"},
	} {
		require.Contains(t, playable, c.from)
		_, err := open(t, strings.Replace(playable, c.from, c.to, 1))
		if assert.ErrorContains(t, err, c.want, c.to) {
			assert.ErrorContains(t, err, fileName+":"+c.line+":", c.to)
			t.Log(err)
		}
	}
}

func TestACopyWithLessLoadThanItsChallengeNeedsStillOpens(t *testing.T) {
	_, err := open(t, strings.Replace(playable, "{checkout: 98}", "{checkout: 201}", 1))
	require.NoError(t, err)
}
