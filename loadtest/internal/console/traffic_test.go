package console

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/scrape"
)

func TestOnlyARandomStreamIsCalledRandom(t *testing.T) {
	metrics, err := scrape.Parse([]byte(`# TYPE headroom_load_requests_total counter
headroom_load_requests_total{stream="checkout",outcome="good"} 1
headroom_load_requests_total{stream="reads",outcome="good"} 1
# TYPE headroom_load_arrivals gauge
headroom_load_arrivals{stream="reads",arrivals="random"} 1
`))
	require.NoError(t, err)
	_, streams := trafficBetween(metrics, metrics, time.Second)
	assert.Equal(t, []streamTraffic{{Name: "checkout"}, {Name: "reads", Arrivals: "random"}}, streams)
}

func TestWhileABacklogDrainsGoodputStaysWithinWhatWasSent(t *testing.T) {
	after := func(good int) scrape.Metrics {
		metrics, err := scrape.Parse(fmt.Appendf(nil, `# TYPE headroom_load_requests_total counter
headroom_load_requests_total{stream="checkout",outcome="good"} %d
# TYPE headroom_load_offered gauge
headroom_load_offered{stream="checkout"} 131
`, good))
		require.NoError(t, err)
		return metrics
	}
	for good, want := range map[int]traffic{
		328: {Offered: 131, Goodput: 131, Backlog: 33},
		262: {Offered: 131, Goodput: 131},
		100: {Offered: 131, Goodput: 50},
	} {
		all, streams := trafficBetween(after(0), after(good), 2*time.Second)
		assert.Equal(t, want, all)
		assert.Equal(t, []streamTraffic{{Name: "checkout", traffic: want}}, streams)
	}
}
