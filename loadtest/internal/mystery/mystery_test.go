package mystery

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/catalog"
)

// Package console runs each kind on a real stack.
func TestASeedGivesOneValidIncidentThatWeCanMendOurselves(t *testing.T) {
	causes, misleading := map[string]bool{}, map[string]bool{}
	for seed := range uint64(400) {
		incident := Draw(seed)
		require.Equal(t, fmt.Sprintf("%+v", incident), fmt.Sprintf("%+v", Draw(seed))) // functions are never equal
		for name, value := range incident.Settings {
			_, err := catalog.Parse(name, value)
			require.NoError(t, err)
		}
		for name := range incident.Mend {
			require.False(t, IsWorld(name), name)
		}
		require.Contains(t, catalog.GateNames(), "order."+incident.Resource)
		causes[incident.Cause.Name] = true
		if incident.Misleading {
			misleading[incident.Cause.Name] = true
		}
	}
	assert.GreaterOrEqual(t, len(causes), 6)
	assert.GreaterOrEqual(t, len(misleading), 2)
	assert.NotEqual(t, Draw(1).Settings, Draw(1+uint64(Kinds())).Settings)
}

func TestUndoingTheFaultIsTampering(t *testing.T) {
	incident := Draw(1)
	now := incident.All()
	now["order.pool.size"] = "99"
	assert.Empty(t, incident.Tampered(now))
	now["payment.latency"] = "1ms"
	assert.Equal(t, "payment.latency", incident.Tampered(now))
}
