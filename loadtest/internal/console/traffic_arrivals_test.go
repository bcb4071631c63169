package console

import (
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
