package tools

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/gate"
)

func TestCallersWhoGiveUpCannotSendTheCRMMoreCallsThanThePermits(t *testing.T) {
	r := start(t, "TOOLS_CRM_LOOKUP_PERMITS=2", "TOOLS_CRM_LOOKUP_WAIT=0s", "TOOLS_CRM_LINGER=1m")
	finish := sync.OnceFunc(func() { close(r.finish) })
	defer finish()
	r.call("crm_lookup", object{"id": 7}) // fetches the token

	r.set("crm_lookup.deadline", "50ms")
	for shed := false; !shed; {
		shed = strings.Contains(r.call("crm_lookup", object{"id": 9}), "crm_lookup is full")
		require.LessOrEqual(t, r.working.Load(), int64(2))
	}

	finish()
	r.set("crm_lookup.deadline", "1m")
	r.set("crm_lookup.wait", "1m")
	assert.Contains(t, r.call("crm_lookup", object{"id": 7}), "Ada")
}

func TestTheDeclaredGatesAreThoseThatReport(t *testing.T) {
	response, err := http.Get("http://" + start(t).admin + "/metrics")
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	declared := Gates()
	for _, spec := range declared {
		assert.Contains(t, string(text), fmt.Sprintf("%s{kind=%q,resource=%q} 1", gate.InfoMetric, spec.Kind, spec.Name))
	}
	assert.Equal(t, len(declared), strings.Count(string(text), "headroom_gate_limit{"))
}
