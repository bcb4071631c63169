package run_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/spec"
)

func TestEveryFigureAndEveryClaimHasAUnit(t *testing.T) {
	for probe := range spec.Probes {
		for _, name := range labfile.Figures([]spec.Stream{{Name: "checkout"}}, probe) {
			if !strings.HasPrefix(name, "setting.") {
				assert.NotEmpty(t, spec.Unit(name), name)
			}
		}
	}
	for _, d := range catalog.Declarations() {
		assert.Equal(t, d.Type == "duration", spec.Unit("setting."+d.Name) == spec.Milliseconds, d.Name)
	}
	labs, err := labfile.BuiltIn()
	require.NoError(t, err)
	for _, lab := range labs {
		for _, c := range lab.Short.Claims {
			assert.NotEmpty(t, c.Unit(), c.Text)
		}
		for _, row := range lab.Short.Show {
			assert.Equal(t, row.Unit(), spec.ParseRow(row.Name()).Unit(), row.Name())
		}
	}
}

func TestOnlyAPartOfAWholeIsAShare(t *testing.T) {
	for name, want := range map[string]string{
		"(reads.goodput + reads.shed) / (reads.offered)":           spec.Share,
		"(order.db.mean_in_use) / (order.db.limit)":                spec.Share,
		"(payment.workers.peak_in_use) / (payment.capacity.limit)": spec.Times,
		"(order.shipping.calls) / (reads.offered)":                 spec.Times,
		"reads.pending":        spec.PerSecond,
		"audit.pending":        "orders",
		"auth.cpu":             "cores",
		"order.db.peak_in_use": "connections",
	} {
		assert.Equal(t, want, spec.ParseRow(name).Unit(), name)
	}
}
