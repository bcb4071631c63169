package docs

import (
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
)

var quotedSetting = regexp.MustCompile("`([^`=]+)(?:=([^`]+))?`")

// The Java side of the page is checked by the tests of services/spring.
func TestTheComparisonWithSpringHasOurSettingsAndTheirDefaults(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(root, "docs", "from-spring.md"))
	require.NoError(t, err)
	ours, checked := -1, 0
	for line := range strings.Lines(string(page)) {
		cells := strings.Split(line, "|")
		switch column := slices.Index(cells, " Ours "); {
		case len(cells) == 1:
			ours = -1
		case column >= 0 && cells[column+1] == " Default ":
			ours = column
		case ours >= 0:
			checked += checkSettings(t, cells[ours], cells[ours+1])
		}
	}
	assert.Greater(t, checked, 30, "the tables were not found")
}

// checkSettings compares the settings of one row with the defaults beside them, and returns their number.
func checkSettings(t *testing.T, names, defaults string) int {
	if strings.Contains(names, "sync.Mutex") || strings.Contains(names, "GOMAXPROCS") {
		return 0 // Go's own, and not settings of ours.
	}
	settings := quotedSetting.FindAllStringSubmatch(names, -1)
	shown := strings.FieldsFunc(defaults, func(r rune) bool { return strings.ContainsRune(" ,;", r) })
	require.GreaterOrEqual(t, len(shown), len(settings), names)
	for i, setting := range settings {
		name := strings.Replace(strings.TrimPrefix(setting[1], "order."), "DEP", "inventory", 1)
		assert.Equal(t, canonical(defaultInOrder(t, name)), canonical(shown[i]), name)
		if value := setting[2]; value != "" {
			_, err := catalog.Parse("order."+name, value)
			assert.NoError(t, err)
		}
	}
	return len(settings)
}

func defaultInOrder(t *testing.T, name string) string {
	for _, service := range catalog.Services {
		for _, setting := range service.Settings {
			if service.Name == "order" && setting.Name == name {
				return setting.Default
			}
		}
	}
	require.Fail(t, "order has no such setting", name)
	return ""
}

// canonical makes 30m and 30m0s equal.
func canonical(value string) string {
	if d, err := time.ParseDuration(value); err == nil {
		return d.String()
	}
	return value
}
