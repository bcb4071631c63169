package dashboards

import (
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

// Grafana's names for units.
const (
	count     = "short"
	seconds   = "s"
	perSecond = "reqps"
	share     = "percentunit"
	bytes     = "bytes"
)

type (
	property = dashboard.DynamicConfigValue
	style    = []property
)

// A line is a query, and how its series differ from the rest of the chart.
type line struct {
	legend, expr string
	style        style
	exemplars    bool
}

func (l line) query() *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().RefId("A").Expr(l.expr).LegendFormat(l.legend).Exemplar(l.exemplars).Range()
}

// chart is a time series panel. advice says what to look for.
func chart(title, unit, advice string, lines ...line) *timeseries.PanelBuilder {
	p := timeseries.NewPanelBuilder().Title(title).Description(advice).Unit(unit).Min(0).
		ColorScheme(dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdPaletteClassic)).
		LineWidth(2).ShowPoints(common.VisibilityModeNever).Legend(legend()).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending))
	for i, l := range lines {
		ref := string(rune('A' + i))
		p.WithTarget(l.query().RefId(ref))
		if l.style != nil {
			p.OverrideByQuery(ref, l.style)
		}
	}
	return p
}

func legend() *common.VizLegendOptionsBuilder {
	return common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)
}

// ranking is a legend for many series, which puts the few that matter first.
func ranking() *common.VizLegendOptionsBuilder {
	return legend().DisplayMode(common.LegendDisplayModeTable).Placement(common.LegendPlacementRight).
		Calcs([]string{"max"}).SortBy("Max").SortDesc(true)
}

// logScale is linear below 1, because a true logarithm has no place for a count of zero.
func logScale() *common.ScaleDistributionConfigBuilder {
	return common.NewScaleDistributionConfigBuilder().Type(common.ScaleDistributionSymlog).Log(10).LinearThreshold(1)
}

func stacked(p *timeseries.PanelBuilder) *timeseries.PanelBuilder {
	return p.Stacking(common.NewStackingConfigBuilder().Mode(common.StackingModeNormal)).FillOpacity(40).LineWidth(1)
}

func color(name string) property {
	return property{Id: "color", Value: dashboard.FieldColor{Mode: dashboard.FieldColorModeIdFixed, FixedColor: &name}}
}

var dashed = property{Id: "custom.lineStyle", Value: common.LineStyle{Fill: new(common.LineStyleFillDash), Dash: []float64{10, 10}}}
