package run_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/figures"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/observe"
	"headroom/loadtest/internal/spec"
)

func TestALabCanNameExactlyTheFiguresAndProbesThatARunMeasures(t *testing.T) {
	probes := slices.Sorted(maps.Keys(spec.Probes))
	assert.Equal(t, probes, slices.Sorted(maps.Keys(observe.Probes)))
	streams := []spec.Stream{{Name: "checkout"}}
	for _, probe := range probes {
		assert.ElementsMatch(t, labfile.Figures(streams, probe), slices.Collect(maps.Keys(figures.Of(streams, probe))),
			"list A comes from spec/figures.go, and list B from the tables of package figures")
	}
}
