package dashboards_test

import (
	"encoding/json"
	"flag"
	"image"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/dashboards"
	"headroom/loadtest/internal/stack/stacktest"
)

func TestMain(m *testing.M) { os.Exit(stacktest.Main(m)) }

var update = flag.Bool("update", false, "rewrite the generated dashboards and alerts")

const (
	deploy = "../../../deploy/"
	folder = deploy + "grafana/dashboards/"
)

// These read the committed JSON as Grafana does, without the generator's types.
type (
	board struct {
		UID, Title, Refresh string
		GraphTooltip        int
		Links               []struct{ URL string }
		Annotations         struct{ List []query }
		Panels              []panel
	}
	panel struct {
		Type, Title, Description string
		GridPos                  struct{ X, Y, W, H int }
		FieldConfig              struct{ Defaults struct{ Unit string } }
		Targets                  []query
	}
	query struct {
		Name, Expr, LegendFormat string
		Exemplar                 bool
		Datasource               struct{ UID string }
	}
)

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

func committed(t *testing.T) map[string]board {
	t.Helper()
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	boards := map[string]board{}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" {
			var b board
			require.NoError(t, json.Unmarshal(read(t, folder+entry.Name()), &b))
			require.NotEmpty(t, b.Panels, entry.Name())
			boards[entry.Name()] = b
		}
	}
	require.NotEmpty(t, boards)
	return boards
}

func TestTheCommittedJSONIsTheGenerators(t *testing.T) {
	files, err := dashboards.Files()
	require.NoError(t, err)
	for name, want := range files {
		if *update {
			require.NoError(t, os.WriteFile(folder+name, want, 0o644))
		}
		assert.Equal(t, string(want), string(read(t, folder+name)), "run: go test ./loadtest/internal/dashboards -run Generator -update")
	}
	assert.Equal(t, slices.Sorted(maps.Keys(files)), slices.Sorted(maps.Keys(committed(t))))
}

func TestPanelsStayInTheGridAndNeverOverlap(t *testing.T) {
	for _, b := range committed(t) {
		taken := map[string]image.Rectangle{}
		for _, p := range b.Panels {
			g := p.GridPos
			assert.True(t, g.X >= 0 && g.Y >= 0 && g.W > 0 && g.H > 0 && g.X+g.W <= 24, "%s is at %+v", p.Title, g)
			area := image.Rect(g.X, g.Y, g.X+g.W, g.Y+g.H)
			for title, other := range taken {
				assert.False(t, area.Overlaps(other), "%s overlaps %s", p.Title, title)
			}
			assert.NotContains(t, taken, p.Title)
			taken[p.Title] = area
		}
	}
}

func TestEveryPanelIsBuiltInExplainsItselfAndFollowsTheLoadedStack(t *testing.T) {
	for _, b := range committed(t) {
		for _, p := range b.Panels {
			assert.Contains(t, []string{"timeseries", "state-timeline", "stat"}, p.Type, p.Title)
			assert.NotEmpty(t, p.Description, p.Title)
			assert.NotEmpty(t, p.FieldConfig.Defaults.Unit, p.Title)
			assert.NotEmpty(t, p.Targets, p.Title)
			for _, q := range p.Targets {
				assert.Contains(t, q.Expr, "headroom_stage", p.Title)
				assert.NotContains(t, q.Expr, "vector(", "%s: a constant would hide a wrong metric name", p.Title)
			}
		}
	}
}

func TestDashboardsRefreshEachSecondShareACrosshairAndLinkToEachOther(t *testing.T) {
	boards := committed(t)
	for name, b := range boards {
		assert.Equal(t, "1s", b.Refresh, name)
		assert.Equal(t, 1, b.GraphTooltip, name)
		for _, other := range boards {
			assert.Contains(t, b.Links, struct{ URL string }{"/d/" + other.UID}, name)
		}
	}
}

// queries returns every annotation's query under its name, and every panel's as "title: legend".
func queries(t *testing.T) map[string]query {
	t.Helper()
	all := map[string]query{}
	add := func(q query) {
		if known, ok := all[q.Name]; ok {
			require.Equal(t, known, q, "two queries share a name")
		}
		all[q.Name] = q
	}
	for _, b := range committed(t) {
		for _, q := range b.Annotations.List {
			add(q)
		}
		for _, p := range b.Panels {
			for _, q := range p.Targets {
				q.Name = p.Title + ": " + q.LegendFormat
				add(q)
			}
		}
	}
	return all
}
