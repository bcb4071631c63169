package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStackThatIsIdleOrDeclinesEveryCheckoutIsNotHealthy(t *testing.T) {
	r := openRoom(t)
	assert.Contains(t, r.lab(3, "diagnose", "--for", "1s"), "no request was answered")

	require.NoError(t, r.Patch(t.Context(), map[string]string{"payment.decline_rate": "1"}))
	r.expect(http.StatusOK, "PUT /api/load", `{"checkout":10,"reads":20}`)
	require.Eventually(t, func() bool {
		_, answer := r.send("GET /api/diagnosis", "")
		assert.NotContains(t, answer, `"cause":"healthy"`)
		return strings.Contains(answer, `"cause":"cannot_tell"`) && strings.Contains(answer, "402 (declined)")
	}, patience, tick)
}
