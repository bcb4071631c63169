package run

import (
	"maps"
	"slices"
	"testing"
	"time"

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
		known := figures.Of(streams, probe)
		maps.Copy(known, plannedFigures(streams))
		assert.ElementsMatch(t, labfile.Figures(streams, probe), slices.Collect(maps.Keys(known)),
			"list A comes from spec/figures.go, and list B from package figures and predictions.go")
	}
}

func TestASettingIsReadAsTheWindowEnds(t *testing.T) {
	recording := figures.NewRecording(spec.Plan{
		Duration: 4 * time.Second,
		Settings: map[string]string{"payment.latency": "200ms"},
		Faults:   []spec.Fault{{At: 3 * time.Second, Set: map[string]string{"payment.latency": "1.5s"}}},
	})
	latency := plannedFigures(nil)["setting.payment.latency"]
	assert.InDelta(t, 200, *recording.Read(latency, spec.Window{To: 3 * time.Second}), 0)
	assert.InDelta(t, 1500, *recording.Read(latency, spec.Window{To: 4 * time.Second}), 0)
}
