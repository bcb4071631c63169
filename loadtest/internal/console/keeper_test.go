package console

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAChangeThatADeadServiceMissedOutranksWhatItHadBefore(t *testing.T) {
	p := newProcess("payment", map[string]string{"payment.latency": "1s", "payment.slots": "4", "payment.error_rate": "0.5"})
	k := &keeper{processes: map[string]*process{"": p}}
	k.asked(map[string]string{"payment.latency": "0.05s", "payment.slots": "8", "order.pool.size": "3"}, []string{"payment"})

	p.update(time.Now(), map[string]string{"payment.latency": "50ms", "payment.slots": "0", "payment.error_rate": "0"}, nil)
	assert.Equal(t, map[string]string{"payment.slots": "8", "payment.error_rate": "0.5"}, p.lost)

	p.update(time.Now(), map[string]string{"payment.latency": "50ms", "payment.slots": "2", "payment.error_rate": "0"}, map[string]float64{"slots": 1})
	assert.Equal(t, map[string]string{"payment.error_rate": "0.5"}, p.lost, "someone has chosen another value since")
}

func TestAnAcceptedChangeIsShownUntilALaterReading(t *testing.T) {
	old := map[string]string{"payment.latency": "50ms"}
	p := newProcess("payment", old)
	p.first = true
	k := &keeper{processes: map[string]*process{"": p}}
	k.asked(map[string]string{"payment.latency": "0.2s"}, nil)

	p.update(time.Now().Add(-time.Second), old, nil)
	assert.Equal(t, "200ms", k.settings()["payment.latency"])
	p.update(time.Now().Add(time.Second), old, nil)
	assert.Equal(t, old, k.settings())
}
