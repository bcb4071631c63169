package catalog

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"headroom/services/platform/envconfig"
)

var update = flag.Bool("update", false, "rewrite docs/settings.md")

const settingsPage = "../../../docs/settings.md"

func TestTheSettingsPageMatchesTheDeclarations(t *testing.T) {
	want := renderSettings()
	if *update {
		require.NoError(t, os.WriteFile(settingsPage, []byte(want), 0o600))
	}
	got, err := os.ReadFile(settingsPage)
	require.NoError(t, err)
	require.Equal(t, want, string(got), "run: go test ./loadtest/internal/catalog -update")
}

// A row is a declaration and the prefixes under which it stands with the same default.
type row struct {
	envconfig.Declaration
	prefixes []string
}

func renderSettings() string {
	var rows []row
	for _, service := range slices.Backward(Services) {
		for _, d := range service.Settings {
			prefix := service.Name
			if first, rest, _ := strings.Cut(d.Name, "."); slices.ContainsFunc(Services, func(s Service) bool { return s.Name == first }) {
				prefix, d.Name = prefix+"."+first, rest
			}
			i := slices.IndexFunc(rows, func(r row) bool { return r.Name == d.Name && r.Default == d.Default && r.Help == d.Help })
			if i < 0 {
				i, rows = len(rows), append(rows, row{Declaration: d})
			}
			rows[i].prefixes = append(rows[i].prefixes, prefix)
		}
	}
	var page strings.Builder
	page.WriteString("# Settings\n\nGenerated from the declarations by `go test ./loadtest/internal/catalog -update`.\n" +
		"Put a heading's prefix before a name: `pool.size` under order is `order.pool.size`.\n" +
		"A setting marked * is read from the environment at start-up and cannot be patched.\n")
	var headings []string
	tables := map[string]string{}
	for _, r := range rows {
		if r.Name == "addr" || r.Name == "admin.addr" || r.Name == "url" {
			continue
		}
		heading := strings.Join(r.prefixes, ", ")
		if len(r.prefixes) == len(Services) {
			heading = "Every service"
		}
		if tables[heading] == "" {
			headings = append(headings, heading)
		}
		tables[heading] += r.markdown()
	}
	page.WriteString("\nEvery service also has `addr`* and `admin.addr`*, and each of order's dependencies a `url`*.\n" +
		"They default to the [usual ports](services.md#ports-and-routes) on 127.0.0.1.\n")
	for _, heading := range headings {
		fmt.Fprintf(&page, "\n## %s\n\n| Name | Default | Range | Meaning |\n|---|---|---|---|\n%s", heading, tables[heading])
	}
	return page.String()
}

func (r row) markdown() string {
	name, values := "`"+r.Name+"`", strings.Join(r.Choices, ", ")
	if r.Startup {
		name += "*"
	}
	if r.Max != "" {
		values = r.Min + " to " + r.Max
	}
	return fmt.Sprintf("| %s | %s | %s | %s |\n", name, r.Default, values, r.Help)
}
