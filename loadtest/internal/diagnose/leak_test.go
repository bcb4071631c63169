package diagnose_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/result"
)

func TestOnlyTheRecordingsOfALeakAreSaidToLeak(t *testing.T) {
	labs, err := labfile.BuiltIn()
	require.NoError(t, err)
	said := map[string]string{}
	for _, lab := range labs {
		recorded, err := diagnose.Recorded(lab)
		require.NoError(t, err)
		for _, v := range recorded.Variants {
			if v.Diagnosis != nil && strings.Contains(v.Diagnosis.Evidence, "leak") {
				said[lab.Name+" "+v.Name] = short(*v.Diagnosis)
			}
		}
	}
	assert.Equal(t, map[string]string{"leak no-release": "db connection_leak", "leak larger-pool": "healthy"}, said)
}

func TestAnOldHoldIsALeakOnlyIfNothingAccountsForIt(t *testing.T) {
	for name, c := range map[string]struct {
		oldestRequestMS, released float64
		postgres                  result.ObservedPostgres
		leak                      bool
	}{
		"every connection is lost":      {leak: true},
		"two of ten still work":         {released: 20, postgres: result.ObservedPostgres{Active: 2}, leak: true},
		"nine of ten still work":        {released: 90},
		"slow requests hold them":       {oldestRequestMS: 9000},
		"background queries hold them":  {postgres: result.ObservedPostgres{Active: 10}},
		"PostgreSQL could not be asked": {postgres: result.ObservedPostgres{Refused: "too many clients"}},
	} {
		d := diagnose.Of(result.Observation{Postgres: c.postgres, Gates: []result.ObservedGate{
			{Service: "order", Resource: "db", Limit: 10, InUse: 10, Waiting: 20, OldestMS: 9000, Released: c.released, HoldMS: 100},
			{Service: "order", Resource: "workers", InUse: 20, OldestMS: c.oldestRequestMS},
		}})
		assert.Equal(t, c.leak, d.Cause == diagnose.ConnectionLeak.Name, "%s: %s", name, d.Evidence)
	}
}
