package liveserver

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"headroom/services/platform/httpserver"
	"headroom/services/platform/problem"
)

// Settings is the admin port's view of a liveconfig.Live.
type Settings interface {
	httpserver.Settings
	Initial() map[string]any
	Changed() map[string]time.Time
	Patch(map[string]*string) error
}

func patchSettings(live Settings) http.Handler {
	return httpserver.JSON(http.StatusOK, func(w http.ResponseWriter, r *http.Request) (any, error) {
		var body map[string]json.RawMessage
		if err := httpserver.ReadJSON(w, r, &body); err != nil {
			return nil, err
		}
		patch := map[string]*string{}
		for name, raw := range body {
			var text *string
			if json.Unmarshal(raw, &text) != nil {
				text = new(string(raw)) // a number or a boolean, as it was written
			}
			patch[name] = text
		}
		if err := live.Patch(patch); err != nil {
			return nil, problem.New(http.StatusUnprocessableEntity, "%v", err)
		}
		return live.Values(), nil
	})
}

// reportChanges exports the latest change of each setting, from which dashboards draw annotations.
func reportChanges(live Settings) error {
	_, err := otel.Meter("headroom/server").Float64ObservableGauge("headroom.setting.changed_timestamp",
		metric.WithUnit("s"), metric.WithDescription("When a setting last changed, and to what."),
		metric.WithFloat64Callback(func(_ context.Context, o metric.Float64Observer) error {
			values := live.Values()
			for name, at := range live.Changed() {
				o.Observe(float64(at.UnixMilli())/1000,
					metric.WithAttributes(attribute.String("setting", name), attribute.String("value", fmt.Sprint(values[name]))))
			}
			return nil
		}))
	return err
}
