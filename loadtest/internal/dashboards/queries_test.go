package dashboards_test

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryQueryHasDataInARealPrometheus(t *testing.T) {
	r, all, began := startRig(t), queries(t), time.Now()
	soFar := func(step time.Duration) promv1.Range { return since(began, step) }
	rises := func(t *testing.T, expr string) {
		t.Helper()
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			r.requireData(c, query{Name: expr, Expr: "(" + expr + ") > 0"}, soFar(time.Second))
		}, patience, poll)
	}

	require.True(t, t.Run("under background traffic, close up and zoomed out", func(t *testing.T) {
		rises(t, `rate(headroom_load_requests_total{outcome="good"}[4s])`)
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			for name, q := range all {
				// Nothing has happened yet that an annotation could mark.
				if name != "Variants" && name != "Setting changes" {
					r.requireData(c, q, soFar(time.Second))
					r.requireData(c, q, soFar(time.Minute))
				}
			}
		}, patience, poll)
	}))

	t.Run("the alerts are loaded, and find the live order service", func(t *testing.T) {
		r.requireAlertsHaveData(t, soFar)
	})

	t.Run("latency has exemplars with a trace id", func(t *testing.T) {
		q := all["Latency that order measured: p95 {{http_route}}"]
		require.True(t, q.Exemplar)
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			found, err := r.prometheus.QueryExemplars(t.Context(), interpolate(q.Expr, time.Second), began, time.Now())
			require.NoError(c, err)
			require.NotEmpty(c, found)
			require.Regexp(c, "^[0-9a-f]{32}$", found[0].Exemplars[0].Labels["trace_id"])
		}, patience, poll)
	})

	t.Run("a setting is annotated, and what it breaks shows", func(t *testing.T) {
		require.NoError(t, r.stack.Patch(t.Context(), map[string]string{"order.checkout.mode": "one_tx", "payment.latency": "500ms"}))
		rises(t, all["Connections by state: {{state}}"].Expr+` and on (state) headroom_pg_activity_connections{state="idle in transaction"}`)
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			mark := r.requireData(c, all["Setting changes"], soFar(time.Second))[0].Values[0]
			require.WithinRange(c, time.UnixMilli(int64(mark.Value)), began, time.Now())
		}, patience, poll)
	})

	t.Run("the exporter counts a lock wait in the lab database as the lab's", func(t *testing.T) {
		blockInLabDatabase(t, r.stack.Database)
		rises(t, `headroom_pg_activity_lock_waiters{stack="lab"}`)
		rises(t, `headroom_pg_database_transactions_total{stack="lab"}`)
	})

	t.Run("during a lab run", func(t *testing.T) {
		lab, err := filepath.Abs("testdata/lab.yaml")
		require.NoError(t, err)
		run, err := r.group.Spawn("lab run", r.lab(t, "run", lab), nil)
		require.NoError(t, err)
		if err := run.Wait(); err != nil {
			require.ErrorContains(t, err, "exit status 3", "only a busy machine may spoil the verdict")
		}

		marks := r.requireData(t, query{Expr: `max(headroom_stage{kind="run"})`}, soFar(time.Second))[0].Values
		during := promv1.Range{Start: marks[0].Timestamp.Time(), End: marks[len(marks)-1].Timestamp.Time(), Step: time.Second}
		for _, q := range all {
			// Outside compose a run has a PostgreSQL of its own, which the exporter does not see.
			if !strings.Contains(q.Expr, "headroom_pg_") {
				r.requireData(t, q, during)
			}
		}
		assert.Len(t, r.requireData(t, all["Variants"], during), 2)
		r.requireData(t, query{Expr: all["Setting changes"].Expr + ` and on (stack) up{stack="lab"}`}, during)
		for _, name := range []string{
			"503 rate: {{service}}", "Timeouts: {{service}}.{{resource}}", "Retries: {{service}}.{{resource}}",
			"Rejections at each gate: {{service}}.{{resource}}", "Use and share shed: {{service}}.{{resource}} use",
			"Use and share shed: {{service}}.{{resource}} shed", "Limit and slots in use: in use", "Admitted and shed, by priority: {{priority}} admitted",
		} {
			r.requireData(t, query{Name: name + " above zero", Expr: "(" + all[name].Expr + ") > 0"}, during)
		}
	})
}

func since(began time.Time, step time.Duration) promv1.Range {
	now := time.Now()
	return promv1.Range{Start: now.Add(-now.Sub(began).Truncate(step)), End: now, Step: step}
}

// interpolate fills in Grafana's variables as it does for a 1 s scrape.
func interpolate(expr string, step time.Duration) string {
	window := max(step+time.Second, 4*time.Second)
	return strings.NewReplacer("$__interval", model.Duration(step).String(), "$__rate_interval", model.Duration(window).String()).Replace(expr)
}

var legendLabel = regexp.MustCompile(`{{(\w+)}}`)

// requireData fails for a query that is invalid, gives no number, or lacks a label that its legend shows.
func (r *rig) requireData(t require.TestingT, q query, span promv1.Range) model.Matrix {
	about := fmt.Sprintf("%s\nat a step of %s: %s", q.Name, span.Step, q.Expr)
	value, _, _, err := r.prometheus.QueryRange(context.Background(), interpolate(q.Expr, span.Step), span)
	require.NoError(t, err, about)
	matrix, numbers := value.(model.Matrix), 0
	for _, series := range matrix {
		for _, sample := range series.Values {
			if v := float64(sample.Value); !math.IsNaN(v) && !math.IsInf(v, 0) {
				numbers++
			}
		}
		for _, match := range legendLabel.FindAllStringSubmatch(q.LegendFormat, -1) {
			// Background traffic has no lab or variant, and a good answer has no error.
			if label := match[1]; label != "lab" && label != "variant" && label != "error_type" {
				require.Contains(t, series.Metric, model.LabelName(label), about)
			}
		}
	}
	require.Positive(t, numbers, "no data for %s", about)
	return matrix
}

// blockInLabDatabase keeps one connection waiting for another's lock until the test ends.
func blockInLabDatabase(t *testing.T, liveURL string) {
	t.Helper()
	connect := func(database, sql string) (*pgx.Conn, error) {
		config, err := pgx.ParseConfig(liveURL)
		if err != nil {
			return nil, err
		}
		config.Database, config.RuntimeParams["application_name"] = database, "test"
		conn, err := pgx.ConnectConfig(t.Context(), config)
		if err == nil {
			_, err = conn.Exec(t.Context(), sql)
		}
		return conn, err
	}
	for _, step := range [][2]string{{"headroom", "CREATE DATABASE headroom_lab"}, {"headroom_lab", "SELECT pg_advisory_lock(1)"}} {
		conn, err := connect(step[0], step[1])
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close(context.Background()) })
	}
	go func() { _, _ = connect("headroom_lab", "SELECT pg_advisory_lock(1)") }() // pgx closes it when the test's context ends
}
