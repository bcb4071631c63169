package console

import (
	"encoding/json"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/live"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack"
)

// target is an entry of Prometheus's HTTP service discovery.
type target struct {
	Targets []string          `json:"targets"`
	Labels  map[string]string `json:"labels"`
}

// targets always lists the services of a lab run, at paths of this port that relay them. Prometheus
// can take ten seconds to begin on a new target, and by then most of a variant would be over.
func (c *console) targets(w http.ResponseWriter, r *http.Request) {
	targets := []target{{[]string{r.Host}, map[string]string{"service": "lab"}}}
	for _, service := range catalog.Services {
		name := service.Name
		for _, admin := range c.Stack.Admins(r.Context(), name) {
			targets = append(targets, target{[]string{strings.TrimPrefix(admin, "http://")}, map[string]string{"stack": live.LiveStack, "service": name}})
		}
		for i := 0; i == 0 || name == "order" && i < spec.MaxReplicas; i++ {
			process := stack.ReplicaName(name, i)
			targets = append(targets, target{[]string{r.Host}, map[string]string{
				"stack": live.ScratchStack, "service": name, "instance": process, "__metrics_path__": "/scratch/" + process + "/metrics",
			}})
		}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(targets) // fails only if the client has left
}

func (c *console) loadMetrics(w http.ResponseWriter, r *http.Request) {
	if activity := live.Current(c.Dir); activity != nil {
		relay(w, r, activity.URL)
	} else {
		c.background.ServeHTTP(w, r)
	}
}

func (c *console) scratchMetrics(w http.ResponseWriter, r *http.Request) {
	if activity := live.Current(c.Dir); activity != nil && activity.Scratch != nil {
		for service := range activity.Scratch.Services {
			for i, endpoint := range activity.Scratch.Each(service) {
				if stack.ReplicaName(service, i) == r.PathValue("process") {
					relay(w, r, endpoint.Admin)
					return
				}
			}
		}
	}
	noMetrics(w, r, nil)
}

var transport = &http.Transport{DisableKeepAlives: true}

func relay(w http.ResponseWriter, r *http.Request, base string) {
	to, err := url.Parse(base + "/metrics")
	if err != nil {
		noMetrics(w, r, err)
		return
	}
	(&httputil.ReverseProxy{
		Rewrite:   func(p *httputil.ProxyRequest) { p.Out.URL, p.Out.Host = to, "" },
		Transport: transport, ErrorHandler: noMetrics,
	}).ServeHTTP(w, r)
}

// noMetrics is a good scrape of nothing: between variants there is no process, and nothing is wrong.
func noMetrics(w http.ResponseWriter, _ *http.Request, _ error) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
}
