package crm

import (
	"context"
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/liveconfig"
)

func TestACustomerNeedsATokenThatIsOursAndYoung(t *testing.T) {
	ports, err := freeport.Reserve(2)
	require.NoError(t, err)
	defer ports.Release()
	addr := freeport.Addr(ports.Ports[0])
	live, err := liveconfig.Load("crm", (*Config).Declare, []string{
		"CRM_ADDR=" + addr, "CRM_ADMIN_ADDR=" + freeport.Addr(ports.Ports[1]), "CRM_TOKEN_LATENCY=0s", "CRM_TOKEN_TTL=1h",
	})
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- Run(ctx, live) }()
	defer func() { stop(); assert.NoError(t, <-done) }()

	send := func(method, path, token string) (status int, body map[string]any) {
		request, err := http.NewRequestWithContext(ctx, method, "http://"+addr+path, http.NoBody)
		if err != nil {
			return 0, nil
		}
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return 0, nil
		}
		defer response.Body.Close()
		assert.NoError(t, json.NewDecoder(response.Body).Decode(&body))
		return response.StatusCode, body
	}
	get := func(path, token string) int {
		status, _ := send(http.MethodGet, path, token)
		return status
	}
	require.Eventually(t, func() bool { return get("/ready", "") == http.StatusOK }, time.Minute, 10*time.Millisecond)

	_, grant := send(http.MethodPost, "/token", "")
	require.EqualValues(t, 3600, grant["expires_in"])
	token := grant["access_token"].(string)

	_, customer := send(http.MethodGet, "/customers/7", token)
	assert.Equal(t, map[string]any{"id": 7.0, "name": "Customer 7", "tier": "silver"}, customer)
	assert.Equal(t, http.StatusNotFound, get("/customers/1001", token))
	assert.Equal(t, http.StatusUnauthorized, get("/customers/7", ""))
	assert.Equal(t, http.StatusUnauthorized, get("/customers/7", newSigner().sign(time.Now())), "from before a restart")

	require.NoError(t, live.Patch(map[string]*string{"token.ttl": new("1ms")}))
	assert.Equal(t, http.StatusUnauthorized, get("/customers/7", token))
}
