package dashboards_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/stack"
	"headroom/loadtest/internal/stack/stacktest"
	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/procgroup"
	"headroom/services/labkit/harness/toolpath"
)

const (
	patience = time.Minute
	poll     = 500 * time.Millisecond
)

// A rig is `lab up --traffic`, with Prometheus and postgres-exporter configured as under compose.
type rig struct {
	stack      stack.Stack
	prometheus promv1.API
	group      *procgroup.Group
}

func startRig(t *testing.T) *rig {
	t.Helper()
	r, exporter, exporterAddr := newRig(t), find(t, "postgres_exporter"), freeAddr(t)
	log := r.keep(t, "lab up", r.lab(t, "up", "--traffic", "--free-ports", "--json"))
	require.Eventually(t, func() bool {
		output, _ := os.ReadFile(log)
		for line := range bytes.Lines(output) {
			if json.Unmarshal(line, &r.stack) == nil {
				return true
			}
		}
		return false
	}, patience, poll, "lab up did not get ready")

	ownQueries, err := filepath.Abs(deploy + "prometheus/postgres-queries.yaml")
	require.NoError(t, err)
	cmd := exec.Command(exporter, append(composed(t, "postgres-exporter").Command, "--web.listen-address="+exporterAddr)...)
	cmd.Env = []string{
		"DATA_SOURCE_NAME=" + r.stack.Database, "PG_EXPORTER_EXTEND_QUERY_PATH=" + ownQueries,
		"PG_EXPORTER_DISABLE_DEFAULT_METRICS=true", "PG_EXPORTER_DISABLE_SETTINGS_METRICS=true",
	}
	r.keep(t, "postgres-exporter", cmd)

	config := string(read(t, deploy+"prometheus/prometheus.yml"))
	for host, local := range map[string]string{"http://lab:8090": r.stack.Lab, "postgres-exporter:9187": exporterAddr} {
		require.Contains(t, config, host)
		config = strings.ReplaceAll(config, host, local)
	}
	r.startPrometheus(t, config, read(t, deploy+"prometheus/alerts.yml"))
	return r
}

func newRig(t *testing.T) *rig {
	t.Helper()
	group, err := procgroup.New()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, group.Close()) })
	return &rig{group: group}
}

func freeAddr(t *testing.T) string {
	t.Helper()
	ports, err := freeport.Reserve(1)
	require.NoError(t, err)
	t.Cleanup(ports.Release)
	return freeport.Addr(ports.Ports[0])
}

func (r *rig) startPrometheus(t *testing.T, config string, alerts []byte) {
	t.Helper()
	prometheus, prometheusAddr := find(t, "prometheus"), freeAddr(t)
	require.NoError(t, os.WriteFile(r.path("alerts.yml"), alerts, 0o600))
	require.NoError(t, os.WriteFile(r.path("prometheus.yml"), []byte(config), 0o600))
	r.keep(t, "Prometheus", exec.Command(prometheus, "--config.file="+r.path("prometheus.yml"),
		"--storage.tsdb.path="+r.path("tsdb"), "--web.listen-address="+prometheusAddr, "--enable-feature=exemplar-storage"))

	client, err := api.NewClient(api.Config{Address: "http://" + prometheusAddr})
	require.NoError(t, err)
	r.prometheus = promv1.NewAPI(client)
}

func find(t *testing.T, name string) string {
	t.Helper()
	found := toolpath.Find(name)
	require.NotEmpty(t, found, "%s is not installed; `make test` sets it up and puts it on PATH", name)
	return found[0]
}

func (r *rig) path(name string) string { return filepath.Join(r.group.TempDir(), name) }

func (r *rig) lab(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(filepath.Join(stacktest.Programs(t), "lab"), append(args, "--data", r.path("live"))...)
	cmd.Dir = r.group.TempDir()
	return cmd
}

// keep runs a server until the test ends, and returns the path of its log.
func (r *rig) keep(t *testing.T, name string, cmd *exec.Cmd) string {
	t.Helper()
	log, err := os.Create(r.path(name + ".log"))
	require.NoError(t, err)
	child, err := r.group.Spawn(name, cmd, log)
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = child.Stop(os.Interrupt, patience) // The exporter has no handler, so it never exits with 0.
		if t.Failed() {
			t.Log(child.ExitError())
		}
		assert.NoError(t, log.Close())
	})
	return log.Name()
}
