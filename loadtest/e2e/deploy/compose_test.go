// Package deploy checks the promises of docker-compose.yml that need no Docker.
// `make test-compose` checks the rest.
package deploy

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/catalog"
	"headroom/services/platform/envconfig"
)

const root = "../../.."

type container struct {
	Image       string
	PullPolicy  string `yaml:"pull_policy"`
	User        string
	Privileged  bool
	Restart     string
	Profiles    []string
	Command     []string
	DependsOn   map[string]struct{ Condition string } `yaml:"depends_on"`
	Ports       []string
	Volumes     []string
	Environment map[string]string
	EnvFile     []any  `yaml:"env_file"`
	MemLimit    string `yaml:"mem_limit"`
	Logging     struct{ Options map[string]string }
}

func (c container) ours() bool { return strings.HasPrefix(c.Image, "${COMPOSE_PROJECT_NAME}-") }

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, path))
	require.NoError(t, err)
	return string(text)
}

func containers(t *testing.T) map[string]container {
	t.Helper()
	// Through plain maps first, which resolves the anchors and merges.
	var tree any
	require.NoError(t, yaml.Unmarshal([]byte(read(t, "docker-compose.yml")), &tree))
	flat, err := yaml.MarshalWithOptions(tree, yaml.JSON())
	require.NoError(t, err)
	var file struct{ Services map[string]container }
	require.NoError(t, yaml.Unmarshal(flat, &file))
	require.NotEmpty(t, file.Services)
	return file.Services
}

// pairs maps the first group of each match to its second.
func pairs(pattern, text string) map[string]string {
	found := map[string]string{}
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found[match[1]] = match[2]
	}
	return found
}

func mebibytes(t *testing.T, text, unit string) int {
	t.Helper()
	n, err := strconv.Atoi(strings.TrimSuffix(text, unit))
	require.NoError(t, err, "want a number and %s", unit)
	return n
}

func TestPortsAreOnLoopbackAndCanBeMoved(t *testing.T) {
	for name, c := range containers(t) {
		for _, port := range c.Ports {
			assert.Regexp(t, `^127\.0\.0\.1:\$\{HEADROOM_`+strings.ToUpper(name)+`_PORT:-\d+\}:\d+$`, port)
			for _, service := range catalog.Services {
				assert.False(t, strings.HasSuffix(port, ":"+strconv.Itoa(service.AdminPort)), "%s publishes an admin port", name)
			}
		}
	}
}

func TestImagesArePinnedOrBuiltHere(t *testing.T) {
	const pinned = `:v?\d+\.\d+`
	for name, c := range containers(t) {
		if c.ours() {
			assert.Equal(t, "never", c.PullPolicy, "%s could be pulled from a stranger", name)
		} else {
			assert.Regexp(t, pinned, c.Image)
		}
	}
	dockerfile := read(t, "deploy/Dockerfile")
	stages := pairs(`(?m)^FROM \S+ AS (\S+)()$`, dockerfile)
	for image := range pairs(`(?m)^(?:FROM |COPY --from=)(\S+)()`, dockerfile) {
		if _, isStage := stages[image]; !isStage {
			assert.Regexp(t, pinned, image)
		}
	}
}

func TestNoContainerAsksForRootOrTheDockerSocket(t *testing.T) {
	all := containers(t)
	for name, c := range all {
		assert.False(t, c.Privileged, name)
		assert.NotRegexp(t, `^(0|root)\b`, c.User, name)
	}
	assert.NotEmpty(t, all["nginx"].User, "nginx's image runs as root unless told otherwise")
	assert.NotContains(t, read(t, "docker-compose.yml"), "docker.sock")

	for _, target := range []string{"service", "lab", "workshop"} {
		_, stage, _ := strings.Cut(read(t, "deploy/Dockerfile"), " AS "+target+"\n")
		stage, _, _ = strings.Cut(stage, "\nFROM ")
		assert.Equal(t, map[string]string{"10001": "10001"}, pairs(`(?m)^USER (\w+):?(\w*)`, stage), target)
	}
}

func TestMemoryLimitsFitInFourGigabytes(t *testing.T) {
	notGo := map[string]bool{"nginx": true, "postgres": true}
	total := 0
	for name, c := range containers(t) {
		limit := mebibytes(t, c.MemLimit, "m")
		if len(c.Profiles) > 0 {
			continue // no part of `up`
		}
		total += limit
		if !notGo[name] {
			assert.Less(t, mebibytes(t, c.Environment["GOMEMLIMIT"], "MiB"), limit, name)
		}
	}
	assert.LessOrEqual(t, total, 4*1024)
}

func TestEveryContainerRestartsAndHasBoundedLogs(t *testing.T) {
	for name, c := range containers(t) {
		assert.NotEmpty(t, c.Restart, name)
		assert.NotEmpty(t, c.Logging.Options["max-size"], name)
	}
}

func TestMountedFilesExistAndAreReadOnlyWithAnSELinuxLabel(t *testing.T) {
	for _, c := range containers(t) {
		for _, mount := range c.Volumes {
			source, _, _ := strings.Cut(mount, ":")
			if !strings.Contains(source, "/") {
				continue // a named volume, or the workshop's checkout
			}
			assert.Regexp(t, `^\./deploy/.*:ro,z$`, mount)
			_, err := os.Stat(filepath.Join(root, source))
			assert.NoError(t, err)
		}
	}
}

func TestAWindowsCheckoutKeepsUnixLineEndings(t *testing.T) {
	assert.Contains(t, read(t, ".gitattributes"), "* text=auto eol=lf")
}

func TestTheExampleEnvFileHasEveryVariableAndTrueDefaults(t *testing.T) {
	example := pairs(`(?m)^#?([A-Z_]+)=(.*)$`, read(t, ".env.example"))
	known := pairs(`\$\{(HEADROOM_\w+):-([^}]*)\}`, read(t, "docker-compose.yml"))
	delete(known, "HEADROOM_SETTINGS_FILE") // it names the file, so it does not belong in it
	for variable := range known {
		assert.Contains(t, example, variable)
	}
	for name, value := range catalog.Defaults() {
		known[envconfig.Variable(name)] = value
	}
	for variable, value := range example {
		assert.Equal(t, known[variable], value, variable)
	}
}

func TestEveryLiveSettingCanComeFromTheEnvFile(t *testing.T) {
	all := containers(t)
	for _, service := range catalog.Services {
		c := all[service.Name]
		assert.NotEmpty(t, c.EnvFile, service.Name)
		for _, d := range service.Settings {
			if !d.Startup {
				assert.NotContains(t, c.Environment, envconfig.Variable(service.Name+"."+d.Name), "it would override .env")
			}
		}
	}
}
