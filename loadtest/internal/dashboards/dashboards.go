// Package dashboards generates the Grafana dashboards in deploy/grafana/dashboards, and the one that `lab copy` hands out.
// After a change, run: go test ./loadtest/internal/dashboards -run Generator -update
package dashboards

import (
	"encoding/json"
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
)

const gridWidth = 24

// The uid is fixed in deploy/grafana/provisioning/datasources.
var source = common.DataSourceRef{Type: new("prometheus"), Uid: new("prometheus")}

type panel = cog.Builder[dashboard.Panel]

// A row is panels of one height that share the width equally.
type row struct {
	height uint32
	panels []panel
}

func across(height uint32, panels ...panel) row { return row{height, panels} }

type board struct {
	name, title, question string
	rows                  []row
}

func (b board) uid() string { return "headroom-" + b.name }

// Files returns the JSON of each dashboard by its file name.
func Files() (map[string][]byte, error) {
	boards, files := []board{home(), database(), dependencies(), limits(), runtime()}, map[string][]byte{}
	for _, b := range boards {
		content, err := b.render(boards)
		if err != nil {
			return nil, fmt.Errorf("dashboard %s: %w", b.name, err)
		}
		files[b.name+".json"] = content
	}
	return files, nil
}

func (b board) render(all []board) ([]byte, error) {
	builder := dashboard.NewDashboardBuilder(b.title) //nolint:staticcheck // The classic schema is the one that every Grafana reads from a file.
	builder.Uid(b.uid()).Description(b.question).Tags([]string{"headroom"}).
		Time("now-3m", "now").Refresh("1s").Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Timepicker(dashboard.NewTimePickerBuilder().RefreshIntervals([]string{"1s", "5s", "30s", "1m"})).
		Annotation(variants()).Annotation(settingChanges())
	for _, other := range all {
		builder.Link(dashboard.NewDashboardLinkBuilder(other.title).Type(dashboard.DashboardLinkTypeLink).
			Url("/d/" + other.uid()).Icon("dashboard").Tooltip(other.question).KeepTime(true))
	}
	return finish(builder, b.rows, source)
}

// finish adds the panels, which all read from one data source, and returns the JSON.
func finish(builder *dashboard.DashboardBuilder, rows []row, from common.DataSourceRef) ([]byte, error) { //nolint:staticcheck // The classic schema, as above.
	built, err := builder.Build()
	if err != nil {
		return nil, err
	}
	// The SDK tucks links and annotation switches into a menu, and has no setter that undoes it.
	for i := range built.Links {
		built.Links[i].Placement = nil
	}
	for i := range built.Annotations.List {
		built.Annotations.List[i].Placement = nil
	}
	if built.Panels, err = layOut(rows, from); err != nil {
		return nil, err
	}
	content, err := json.MarshalIndent(built, "", "  ")
	return append(content, '\n'), err
}

func layOut(rows []row, from common.DataSourceRef) ([]dashboard.PanelOrRowPanel, error) {
	var placed []dashboard.PanelOrRowPanel
	var top uint32
	for _, r := range rows {
		width := gridWidth / uint32(len(r.panels))
		for i, builder := range r.panels {
			p, err := builder.Build()
			if err != nil {
				return nil, err
			}
			p.Id, p.Datasource = new(uint32(len(placed)+1)), &from
			for j, target := range p.Targets {
				if query, ok := target.(prometheus.Dataquery); ok {
					query.Datasource = &from
					p.Targets[j] = query
				}
			}
			p.GridPos = &dashboard.GridPos{X: uint32(i) * width, Y: top, W: width, H: r.height}
			placed = append(placed, dashboard.PanelOrRowPanel{Panel: &p})
		}
		top += r.height
	}
	return placed, nil
}

// Grafana joins consecutive samples into one shaded region.
func variants() *dashboard.AnnotationQueryBuilder {
	return annotation("Variants", "blue", `headroom_stage{variant!=""}`).TitleFormat("{{variant}}").TextFormat("lab {{kind}} {{lab}}")
}

// Grafana takes the value for the time, in milliseconds. The window finds a change in a process that
// lived for less than one step. A mystery's settings are its secret.
func settingChanges() *dashboard.AnnotationQueryBuilder {
	return annotation("Setting changes", "orange",
		`1000 * max_over_time(headroom_setting_changed_timestamp_seconds[$__rate_interval]) unless on () headroom_stage{kind="mystery"}`).
		UseValueForTime(true).TitleFormat("{{service}}.{{setting}} = {{value}}").TextFormat("on the {{stack}} stack")
}

func annotation(name, color, expr string) *dashboard.AnnotationQueryBuilder {
	return dashboard.NewAnnotationQueryBuilder().Name(name).Datasource(source).Enable(true).IconColor(color).Expr(expr).Step("1s")
}
