package dashboards_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/dashboards"
	"headroom/loadtest/internal/stack"
	"headroom/loadtest/internal/stack/stacktest"
	"headroom/loadtest/internal/starter"
	"headroom/services/platform/envconfig"
)

const template = "../starter/template/deploy/"

// copied returns the folder deploy of a new copy.
func copied(t *testing.T, name string) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, starter.Write(dir, starter.Options{Module: "example.com/shop", Name: name}))
	return dir + "/deploy/"
}

func TestTheCopysDashboardAndComposesAlertsAreTheGenerators(t *testing.T) {
	forCopy, err := dashboards.ForCopy()
	require.NoError(t, err)
	// Under compose one job holds every service, and labels tell them apart.
	alerts := "# Generated from the alerts of `lab copy`, by: go test ./loadtest/internal/dashboards -run Generator -update\n" +
		strings.NewReplacer(`job="{{name}}"`, `stack="live", service="order"`, "{{name}}", "order").Replace(string(read(t, template+"alerts.yml")))
	for file, want := range map[string]string{template + "dashboard.json": string(forCopy), deploy + "prometheus/alerts.yml": alerts} {
		if *update {
			require.NoError(t, os.WriteFile(file, []byte(want), 0o644))
		}
		assert.Equal(t, want, string(read(t, file)), "run: go test ./loadtest/internal/dashboards -run Generator -update")
	}
}

func TestEachAlertFiresWhenItShouldAndNotWhenAllIsWell(t *testing.T) {
	dir := copied(t, "chat-api")
	for _, args := range [][]string{
		{"check", "rules", dir + "alerts.yml", deploy + "prometheus/alerts.yml"},
		{"check", "config", dir + "prometheus.yml", deploy + "prometheus/prometheus.yml"},
		{"test", "rules", dir + "alerts_test.yml"},
	} {
		output, err := exec.CommandContext(t.Context(), find(t, "promtool"), args...).CombinedOutput()
		assert.NoError(t, err, "%s", output)
	}
	for _, name := range alertNames(t) {
		assert.Contains(t, string(read(t, dir+"alerts_test.yml")), `alertname="`+name+`"`, "no case makes it fire")
	}
	assert.Contains(t, string(read(t, deploy+"../docker-compose.yml")), "./deploy/prometheus/alerts.yml:/etc/prometheus/alerts.yml:")
}

func alertNames(t *testing.T) (names []string) {
	for _, match := range regexp.MustCompile(`- alert: (\w+)`).FindAllSubmatch(read(t, template+"alerts.yml"), -1) {
		names = append(names, string(match[1]))
	}
	require.NotEmpty(t, names)
	return names
}

func TestTheCopysDashboardAndAlertsWorkOnAPlainScrapeOfTheReference(t *testing.T) {
	dir, running, r := copied(t, starter.DefaultName), stacktest.Start(t, nil), newRig(t)
	public, admin := freeAddr(t), freeAddr(t)
	cmd := exec.Command(filepath.Join(stacktest.Programs(t), "order-reference"))
	cmd.Env = []string{"ORDER_ADDR=" + public, "ORDER_ADMIN_ADDR=" + admin, "ORDER_DATABASE_URL=" + running.Database}
	for _, name := range []string{"auth", "payment"} {
		cmd.Env = append(cmd.Env, envconfig.Variable("order."+name+".url")+"="+running.Services[name].URL)
	}
	r.keep(t, "the reference", cmd)
	began := time.Now()
	r.startPrometheus(t, strings.NewReplacer("127.0.0.1:9080", admin, "15s", "1s").Replace(string(read(t, dir+"prometheus.yml"))), read(t, dir+"alerts.yml"))
	soFar := func(step time.Duration) promv1.Range { return since(began, step) }

	var b board
	require.NoError(t, json.Unmarshal(read(t, dir+"dashboard.json"), &b))
	require.NotEmpty(t, b.Panels)
	tokens, err := running.MintSessions(t.Context(), 1)
	require.NoError(t, err)
	reference := &stack.Stack{Services: map[string]stack.Endpoint{"order": {URL: "http://" + public}}}
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		_, err := stacktest.Buy(t.Context(), reference, tokens[0], 1)
		require.NoError(c, err)
		for _, p := range b.Panels {
			require.NotEmpty(c, p.Targets, p.Title)
			for _, q := range p.Targets {
				require.Equal(c, "${datasource}", q.Datasource.UID, p.Title)
				r.requireData(c, q, soFar(time.Second))
				r.requireData(c, q, soFar(time.Minute))
			}
		}
	}, patience, poll)
	r.requireAlertsHaveData(t, soFar)
}

var (
	selector = regexp.MustCompile(`\w+{[^}]+}`)
	// These match only while something is wrong, so good answers stand in.
	inTrouble = strings.NewReplacer(`_code="503"`, `_code!=""`, `_code=~"5.."`, `_code!=""`, `error_type="aborted"`, `error_type=""`)
)

// requireAlertsHaveData fails for an alert that Prometheus has not loaded, or that reads a series which
// does not exist. promtool cannot tell, since its tests make up their series.
func (r *rig) requireAlertsHaveData(t *testing.T, soFar func(time.Duration) promv1.Range) {
	t.Helper()
	want := alertNames(t)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		loaded, err := r.prometheus.Rules(t.Context(), nil)
		require.NoError(c, err)
		require.Len(c, loaded.Groups, 1)
		var names []string
		for _, rule := range loaded.Groups[0].Rules {
			alert := rule.(promv1.AlertingRule)
			names = append(names, alert.Name)
			require.Empty(c, alert.LastError, alert.Name)
			for _, series := range selector.FindAllString(alert.Query, -1) {
				r.requireData(c, query{Name: alert.Name, Expr: inTrouble.Replace(series)}, soFar(time.Second))
			}
		}
		require.Equal(c, want, names)
	}, patience, poll)
}
