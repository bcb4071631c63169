package deploy

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// A connection takes about 30 KiB, so with no limit a flood of log-ins can outgrow the container.
func TestAuthAcceptsOnlyTheConnectionsThatFitItsMemory(t *testing.T) {
	for file, want := range map[string]string{
		"docker-compose.yml":          "path: deploy/auth.env",
		"deploy/auth.env":             "\nAUTH_CONNECTIONS_LIMIT=400\n",
		"deploy/kubernetes/auth.yaml": `{name: AUTH_CONNECTIONS_LIMIT, value: "400"}`,
	} {
		assert.Contains(t, read(t, file), want, file)
	}
}
