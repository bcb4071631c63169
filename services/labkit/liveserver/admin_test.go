package liveserver

import (
	"context"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/otel"

	"headroom/services/labkit/liveconfig"
)

func TestPatchTakesNumbersStringsAndNull(t *testing.T) {
	r := start(t, "SHOP_WORKERS_LIMIT=3")
	r.patch(`{"workers.limit": 7, "workers.wait": "1s", "connections.limit": "50"}`).is(t, 200, `"workers.limit":7`)
	get(r.admin+"/settings").is(t, 200, `"connections.limit":50`)
	get(r.admin+"/metrics").is(t, 200, `headroom_setting_changed_timestamp_seconds{setting="workers.wait",value="1s"}`)
	assert.Equal(t, 7, r.Gates.Meter("workers").Stats().Limit)
	get(r.admin+"/settings/initial").is(t, 200, `"workers.limit":3`)
	r.patch(`{"workers.limit": null}`).is(t, 200, `"workers.limit":3`)
}

func TestTheDeadlineTheSampleRateAndTheLogLevelAreLive(t *testing.T) {
	r := start(t, "SHOP_TRACE_SAMPLE_RATE=0")
	traced := func() bool {
		_, span := otel.Tracer("").Start(t.Context(), "request")
		return span.IsRecording()
	}
	assert.False(t, traced())
	assert.False(t, slog.Default().Enabled(t.Context(), slog.LevelDebug))

	r.patch(`{"request.deadline": "1ms", "trace.sample_rate": 1, "log.level": "debug"}`).is(t, 200, "")
	assert.True(t, traced())
	assert.True(t, slog.Default().Enabled(t.Context(), slog.LevelDebug))
	assert.Contains(t, get(r.public+"/hold").body, "deadline")
}

func TestABadPatchChangesNothing(t *testing.T) {
	r := start(t)
	before := get(r.admin + "/settings")
	r.patch(`{"connections.limit": 5, "workers.limt": 1}`).is(t, 422, "did you mean workers.limit?")
	r.patch(`{"connections.limit": 5, "workers.limit": [1]}`).is(t, 422, "whole number")
	r.patch(`{"admin.token": "mine"}`).is(t, 422, "start-up only")
	r.patch(`[]`).is(t, 400, "a JSON object")
	r.patch(`{"connections.limit": 5} {}`).is(t, 400, "more after")
	assert.Equal(t, before, get(r.admin+"/settings"))
}

func TestAPatchIsGuardedAsTheRestOfTheAdminPortIs(t *testing.T) {
	r := start(t, "SHOP_ADMIN_TOKEN=hunter2")
	r.patch(`{}`).is(t, 401, "Bearer")
	r.patch(`{}`, "Authorization", "Bearer hunter2", "Origin", "http://site.example").is(t, 403, "other sites")
	a := r.patch(`{}`, "Authorization", "Bearer hunter2")
	a.is(t, 200, "workers.limit")
	assert.NotContains(t, a.body, "hunter2")
}

func TestBadConfigurationIsOneLineAndExitCodeTwo(t *testing.T) {
	if os.Getenv("RUN_MAIN") != "" {
		Main("shop", declare, func(ctx context.Context, live *liveconfig.Live[Config]) error {
			_, err := New(ctx, "shop", *live.Get(), live)
			return err
		})
		return
	}
	for variable, want := range map[string]string{
		"SHOP_WORKERS_LIMT=1":      "did you mean SHOP_WORKERS_LIMIT?",
		"SHOP_ADDR=127.0.0.1:http": "SHOP_ADDR",
		"SHOP_ADMIN_ADDR=:9080":    "SHOP_ADMIN_TOKEN must be set",
	} {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "RUN_MAIN=1", variable)
		out, _ := cmd.CombinedOutput()
		assert.Equal(t, 2, cmd.ProcessState.ExitCode(), variable)
		assert.Contains(t, string(out), want)
		assert.Equal(t, 1, strings.Count(string(out), "\n"), variable)
	}
}
