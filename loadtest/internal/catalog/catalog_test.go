package catalog

import (
	"testing"

	"github.com/stretchr/testify/require"

	"headroom/services/platform/envconfig"
)

func TestAMistypedSettingGetsTheNearestName(t *testing.T) {
	_, err := Parse("order.pool.sise", "10")
	require.ErrorContains(t, err, "did you mean order.pool.size?")
}

func TestEveryDefaultIsValidAndEveryVariableIsDistinct(t *testing.T) {
	variables := map[string]bool{}
	for name, text := range Defaults() {
		_, err := Parse(name, text)
		require.NoError(t, err)
		variables[envconfig.Variable(name)] = true
	}
	require.Len(t, variables, len(Declarations()))
}

func TestAServiceIsListedAfterThoseThatItCalls(t *testing.T) {
	for i, service := range Services {
		for _, later := range Services[i:] {
			require.False(t, service.Calls(later), "%s calls %s", service.Name, later.Name)
		}
	}
}
