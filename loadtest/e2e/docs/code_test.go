package docs

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/lesson"
	"headroom/loadtest/internal/spec"
	"headroom/services"
)

func TestEveryLessonShowsTodaysCode(t *testing.T) {
	const (
		heading = "\n## The code\n"
		next    = "\n## What it costs\n"
		notice  = "\n<!-- Generated from the files that it names, by: go test ./loadtest/e2e/docs -update -->\n\n"
	)
	for _, lab := range builtIn(t) {
		files, _ := filepath.Glob(filepath.Join(root, "loadtest/labs/[0-9][0-9]-"+lab.Name, "README.md"))
		require.Len(t, files, 1, lab.Name)
		text, err := os.ReadFile(files[0])
		require.NoError(t, err)
		before, after, found := strings.Cut(string(text), next)
		require.True(t, found, "%s needs the heading %q", lab.Name, next)
		before, _, _ = strings.Cut(before, heading)

		code, err := lesson.CodeMarkdown(lab, "../../..")
		require.NoError(t, err)
		want := before + heading + notice + code + next + after
		if *update {
			require.NoError(t, os.WriteFile(files[0], []byte(want), 0o600))
			continue
		}
		assert.Equal(t, want, string(text), "run: go test ./loadtest/e2e/docs -update")
	}
}

// In the text for Go and for Spring, %s stands for the setting's value in that variant.
var shownValues = []struct{ lab, variant, setting, inGo, inSpring string }{
	{"workers", "bulkhead", "order.payment.permits", "permits = %s", "max-concurrent-calls: %s"},
	{"workers", "bulkhead", "order.payment.wait", "wait = %s", "max-wait-duration: %s"},
	{"workers", "bulkhead", "order.payment.timeout", "timeout = %s", "read-timeout: %s"},
	{"two-pools", "wider-pool", "order.workers.limit", "workers = %s", "max: %s"},
	{"two-pools", "wider-pool", "order.pool.size", "connections = %s", "maximum-pool-size: %s"},
	{"accept-queue", "shed-early", "order.connections.limit", "connections = %s", "max-connections: %s"},
	{"accept-queue", "shed-early", "order.connections.backlog", "", "accept-count: %s"},
	{"accept-queue", "shed-early", "order.workers.limit", "workers = %s", "max-concurrent-calls: %s"},
	{"accept-queue", "shed-early", "order.workers.wait", "wait = %s", "max-wait-duration: %s"},
	{"pool-size", "pool-8", "order.pool.size", "MaxConns = %s", "maximum-pool-size: %s"},
	{"stale-connections", "lifetime", "order.pool.lifetime", "MaxConnLifetime = %s", ""},
	{"stale-connections", "lifetime", "order.pool.lifetime_jitter", "MaxConnLifetimeJitter = %s", ""},
	{"threads", "gate", "order.receipt.threads", "threads = %s", "THREADS = %s"},
	{"mcp-tools", "bulkheads", "tools.database_lookup.permits", "DatabaseLookup = bulkhead.New(%s", "database-lookup: max-concurrent-calls: %s"},
	{"mcp-tools", "bulkheads", "tools.file_scan.permits", "FileScan = bulkhead.New(%s", "file-scan: max-concurrent-calls: %s"},
	{"mcp-tools", "bulkheads", "tools.crm_lookup.permits", "CRMLookup = bulkhead.New(%s", "crm-lookup: max-concurrent-calls: %s"},
	{"mcp-tools", "bulkheads", "tools.file_scan.wait", "wait = %s", "max-wait-duration: %s"},
	{"mcp-tools", "bulkheads", "tools.file_scan.deadline", "timeout = %s", ""},
	{"replicas", "divided", "replicas", "replicas = %s", "for %s replicas"},
	{"replicas", "divided", "order.pool.size", "connections = 60 / replicas // %s", "maximum-pool-size: %s"},
	{"replicas", "divided", "order.payment.permits", "permits = 40 / replicas // %s", "max-concurrent-calls: %s"},
	{"replicas", "divided", "order.payment.wait", "wait = %s", "max-wait-duration: %s"},
	{"replicas", "divided", "order.payment.timeout", "timeout = %s", ""},
}

func TestAConfigurationHasTheValuesOfItsLabsFix(t *testing.T) {
	for _, shown := range shownValues {
		lab, err := labfile.Open(shown.lab)
		require.NoError(t, err)
		i := slices.IndexFunc(lab.Variants, func(v spec.Variant) bool { return v.Name == shown.variant && v.Role == "fixed" })
		require.GreaterOrEqual(t, i, 0, shown)
		values := catalog.Defaults()
		maps.Copy(values, lab.Short.PlanFor(lab.Variants[i], nil).Settings)
		maps.Copy(values, lab.Variants[i].Differences())
		require.Contains(t, values, shown.setting)

		files := services.Recipes[slices.Index(services.RecipeNames(), lab.Code[0])].Files()
		assertShows(t, files[0], shown.inGo, inGo(values[shown.setting]))
		assertShows(t, files[1], shown.inSpring, values[shown.setting])
	}
}

func assertShows(t *testing.T, file, format, value string) {
	if format != "" {
		text, err := services.RecipeFiles.ReadFile(file)
		require.NoError(t, err)
		assert.Regexp(t, `\b`+regexp.QuoteMeta(fmt.Sprintf(format, value))+`\b`, strings.Join(strings.Fields(string(text)), " "), file)
	}
}

// inGo writes a duration as Go's source does, and leaves any other value as it is.
func inGo(value string) string {
	switch d, err := time.ParseDuration(value); {
	case err != nil || d == 0:
		return value
	case d == time.Second:
		return "time.Second"
	case d%time.Second == 0:
		return fmt.Sprintf("%d * time.Second", d/time.Second)
	default:
		return fmt.Sprintf("%d * time.Millisecond", d.Milliseconds())
	}
}
