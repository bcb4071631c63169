//go:build (linux && amd64) || kubernetes

package deploy

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/stack"
	"headroom/services/platform/envconfig"
)

// A namespace is one learner's stack.
type namespace struct {
	cluster   *cluster
	name      string
	workloads map[string]workload
}

func readNamespace(t *testing.T, c *cluster, name string) namespace {
	t.Helper()
	n := namespace{c, name, map[string]workload{}}
	for _, w := range list[workload](t, c, name, "deployments,statefulsets") {
		require.Len(t, w.Spec.Template.Spec.Containers, 1, w.Metadata.Name)
		n.workloads[w.Metadata.Name] = w
	}
	for _, service := range catalog.Services {
		require.Contains(t, n.workloads, service.Name)
	}
	require.Contains(t, n.workloads, "lab")
	require.Contains(t, n.workloads, "postgres")
	return n
}

func (n namespace) programsMatchCompose(t *testing.T) {
	compose := containers(t)
	for name, w := range n.workloads {
		limit := mebibytes(t, w.main().Resources.Limits["memory"], "Mi")
		assert.Equal(t, mebibytes(t, compose[name].MemLimit, "m"), limit, name)
		assert.Equal(t, compose[name].Environment["GOMEMLIMIT"], w.main().getenv("GOMEMLIMIT").Value, name)
	}
	for _, service := range catalog.Services {
		c := n.workloads[service.Name].main()
		assert.Equal(t, append([]string{service.Program}, service.Args...), c.Command)
		if slices.ContainsFunc(catalog.Services, service.Calls) {
			assert.Subset(t, c.Env, []variable{{Name: "HTTP_PROXY"}, {Name: "http_proxy"}}, "%s must call the others directly", service.Name)
		}
		for name, value := range compose[service.Name].Environment {
			if strings.HasPrefix(name, envconfig.Variable(service.Name+".")) && !strings.HasSuffix(name, "_TOKEN") {
				assert.Equal(t, value, strings.ReplaceAll(c.getenv(name).Value, "$(DATABASE_PASSWORD)", "headroom"), name)
			}
		}
	}
	postgres := n.workloads["postgres"].main()
	assert.Equal(t, compose["postgres"].Image, postgres.Image)
	assert.Equal(t, pairs(`(?m)^ +- (--[a-z]+_\w+)=(.*)$`, read(t, "docker-compose.yml")), pairs(`(--\w+)=(\S+)`, strings.Join(postgres.Args, " ")))
	scripts := list[dataObject](t, n.cluster, n.name, "configmaps")
	require.Len(t, scripts, 1)
	assert.Equal(t, strings.TrimSpace(read(t, "deploy/postgres/init.sql")), scripts[0].Data["init.sql"])
}

func (n namespace) variablesAreSettings(t *testing.T) {
	declared := map[string]envconfig.Declaration{}
	for _, service := range catalog.Services {
		for _, d := range service.Settings {
			declared[envconfig.Variable(service.Name+"."+d.Name)] = d
		}
	}
	for name, w := range n.workloads {
		assert.Equal(t, new(false), w.Spec.Template.Spec.EnableServiceLinks, name)
		for _, v := range w.main().Env {
			if name == "postgres" || slices.Contains([]string{"GOMEMLIMIT", "DATABASE_PASSWORD", "HEADROOM_STACK", "HTTP_PROXY", "http_proxy"}, v.Name) {
				continue
			}
			assert.True(t, name == "lab" || strings.HasPrefix(v.Name, envconfig.Variable(name+".")), "%s does not read %s", name, v.Name)
			if d, ok := declared[v.Name]; assert.True(t, ok, "%s is not a setting", v.Name) {
				_, err := d.Parse(v.Value)
				assert.NoError(t, err, v.Name)
			}
		}
	}
}

func (n namespace) secretsComeFromTheSecret(t *testing.T) {
	secrets := list[dataObject](t, n.cluster, n.name, "secrets")
	require.Len(t, secrets, 1)
	for name, w := range n.workloads {
		assert.Equal(t, new(false), w.Spec.Template.Spec.AutomountServiceAccountToken, name)
		var earlier []string
		for _, v := range w.main().Env {
			if strings.HasSuffix(v.Name, "_TOKEN") || strings.HasSuffix(v.Name, "_PASSWORD") {
				assert.Equal(t, secrets[0].Metadata.Name, v.ValueFrom.SecretKeyRef.Name, v.Name)
				assert.Contains(t, secrets[0].Data, v.ValueFrom.SecretKeyRef.Key, v.Name)
			}
			for password := range pairs(`://\w+:([^@/"]*)@()`, v.Value) {
				assert.Equal(t, "$(DATABASE_PASSWORD)", password, v.Name)
				assert.Contains(t, earlier, "DATABASE_PASSWORD", "%s in %s can refer only to an earlier variable", v.Name, name)
			}
			earlier = append(earlier, v.Name)
		}
	}
	for _, service := range catalog.Services {
		token := envconfig.Variable(service.Name + ".admin.token")
		assert.Equal(t, token, n.workloads[service.Name].main().getenv(token).Name)
		assert.Equal(t, n.workloads[service.Name].main().getenv(token), n.workloads["lab"].main().getenv(token))
	}
}

func (n namespace) probesAvoidThePublicPort(t *testing.T) {
	want := map[string]int{"lab": stack.LabPort, "postgres": 5432}
	for _, service := range catalog.Services {
		want[service.Name] = service.AdminPort
		c := n.workloads[service.Name].main()
		assert.NotContains(t, []*probe{c.StartupProbe, c.LivenessProbe}, (*probe)(nil), service.Name)
	}
	for name, w := range n.workloads {
		c := w.main()
		assert.NotNil(t, c.ReadinessProbe, name)
		for _, p := range []*probe{c.StartupProbe, c.ReadinessProbe, c.LivenessProbe} {
			if p != nil && p.HTTPGet != nil {
				assert.Equal(t, want[name], c.port(p.HTTPGet.Port), name)
			}
			if p != nil && p.TCPSocket != nil {
				assert.Equal(t, want[name], c.port(p.TCPSocket.Port), name)
			}
		}
	}
}

// setting returns the value with which a service starts.
func (n namespace) setting(service catalog.Service, name string) string {
	if v := n.workloads[service.Name].main().getenv(envconfig.Variable(service.Name + "." + name)); v.Value != "" {
		return v.Value
	}
	return service.Settings[slices.IndexFunc(service.Settings, func(d envconfig.Declaration) bool { return d.Name == name })].Default
}

func (n namespace) graceCoversTheDrain(t *testing.T) {
	for _, service := range catalog.Services {
		w := n.workloads[service.Name]
		drain, err := time.ParseDuration(n.setting(service, "shutdown.timeout"))
		require.NoError(t, err)
		sleep := w.main().Lifecycle.PreStop.Sleep.Seconds
		assert.Positive(t, sleep, service.Name)
		assert.Greater(t, time.Duration(w.Spec.Template.Spec.TerminationGracePeriodSeconds-sleep)*time.Second, drain, service.Name)
	}
}

func (n namespace) replicasShareWhatIsScarce(t *testing.T) {
	order := n.workloads["order"]
	assert.Greater(t, order.Spec.Replicas, 1)
	for _, name := range []string{"order.pool.size", "order.pool.min_idle", "order.payment.permits"} {
		each, err := strconv.Atoi(order.main().getenv(envconfig.Variable(name)).Value)
		require.NoError(t, err, name)
		assert.Equal(t, catalog.Defaults()[name], strconv.Itoa(each*order.Spec.Replicas), name)
	}
	for _, name := range []string{"payment", "lab"} {
		assert.Equal(t, 1, n.workloads[name].Spec.Replicas, name)
		assert.Equal(t, "Recreate", n.workloads[name].Spec.Strategy.Type, "two %s pods would share one volume", name)
	}
}

func (n namespace) addressesLeadToTheirPods(t *testing.T) {
	type route struct {
		workload string
		port     int
		headless bool
	}
	routes := map[string]route{}
	for _, s := range list[kubeService](t, n.cluster, n.name, "services") {
		for name, w := range n.workloads {
			for _, p := range s.Spec.Ports {
				if (selector{MatchLabels: s.Spec.Selector}).matches(w.Spec.Template.Metadata.Labels) {
					host := s.Metadata.Name + ":" + strconv.Itoa(p.Port)
					require.NotContains(t, routes, host, "it selects two workloads")
					routes[host] = route{name, w.main().port(p.TargetPort), s.Spec.ClusterIP == "None"}
				}
			}
		}
	}
	follow := func(address string) route {
		u, err := url.Parse(address)
		require.NoError(t, err)
		return routes[u.Host]
	}
	s, err := stack.Parse(n.workloads["lab"].main().getenv("HEADROOM_STACK").Value)
	require.NoError(t, err)
	assert.Equal(t, route{"postgres", 5432, true}, follow(s.Database))
	for _, service := range catalog.Services {
		several := n.workloads[service.Name].Spec.Replicas > 1
		assert.Equal(t, route{service.Name, service.Port, false}, follow(s.Services[service.Name].URL))
		assert.Equal(t, route{service.Name, service.AdminPort, several}, follow(s.Services[service.Name].Admin))
	}
}
