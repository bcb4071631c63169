package labfile

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"headroom/loadtest/internal/spec"
)

// StarterDrill is a commented drill file to start from.
//
//go:embed drill.yaml
var StarterDrill string

// The ceilings on a drill, which docs/drill.md states.
const (
	maxDependencies  = 8
	maxRequests      = 20
	maxRequestRate   = 250
	maxDrillRate     = 500 // over all requests
	maxTimeoutWithin = time.Minute
	maxLimitWithin   = 1000
	maxBodySize      = 32 << 10
)

// drillReader fills in a drill, and collects its secrets as it meets them.
type drillReader struct {
	spec.Drill
	allowedHosts []string
}

// OpenDrill returns the drill in a file, with its variables filled in from the environment. Every address in it
// is on loopback, or on one of allowedHosts.
func OpenDrill(file string, allowedHosts []string) (*spec.Drill, error) {
	if err := checkRegular(file); err != nil {
		return nil, err
	}
	text, err := readText(os.DirFS(filepath.Dir(file)), filepath.Base(file), maxFileSize)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return parseDrill(file, text, allowedHosts)
}

func parseDrill(file, text string, allowedHosts []string) (*spec.Drill, error) {
	var r drillReader
	if err := r.allow(allowedHosts); err != nil {
		return nil, err
	}
	root, err := parseYAML(file, text, "drill")
	if err != nil {
		return nil, err
	}
	checkSchema(root.get("schema"))
	root.keys("schema name dependencies requests", "database health timeout_within limit_within")
	r.Name = readName(root.get("name"), new([]string))
	r.TimeoutWithin = cmp.Or(root.get("timeout_within").duration(time.Second, maxTimeoutWithin), 10*time.Second)
	r.LimitWithin = cmp.Or(root.get("limit_within").whole(1, maxLimitWithin), 50)
	r.Database = r.database(root.get("database"))
	r.readDependencies(root.get("dependencies"))
	r.Health = r.url(root.get("health"))
	r.readRequests(root.get("requests"))
	if root.err != nil {
		place, message, _ := strings.Cut(strings.TrimPrefix(root.err.Error(), file), " ")
		return nil, errors.New(file + place + " " + r.Redact(message))
	}
	return &r.Drill, nil
}

func (r *drillReader) readDependencies(n *value) {
	var names []string
	items := n.listOf(1, maxDependencies)
	for _, item := range items {
		item.keys("name listen", "reply upstream")
		if (item.get("reply") == nil) == (item.get("upstream") == nil) {
			item.fail("a dependency needs either reply, such as {status: 200}, or upstream, the URL of the real one")
		}
		r.Dependencies = append(r.Dependencies, spec.Dependency{
			Name: readName(item.get("name"), &names), Listen: r.listen(item.get("listen")), Reply: r.reply(item.get("reply")),
		})
	}
	for i, item := range items { // once every listener is known
		r.Dependencies[i].Upstream = r.url(item.get("upstream"))
	}
}

func (r *drillReader) reply(n *value) *spec.Reply {
	if n == nil {
		return nil
	}
	n.keys("", "status headers body")
	reply := &spec.Reply{Status: cmp.Or(n.get("status").whole(200, 599), http.StatusOK)}
	reply.Headers, reply.Body = r.message(n)
	refuseFresh(n, fmt.Sprint(reply.Headers, reply.Body))
	return reply
}

func (r *drillReader) readRequests(n *value) {
	var names []string
	var total float64
	for _, item := range n.listOf(1, maxRequests) {
		item.keys("name url rate", "method headers body")
		request := spec.DrillRequest{
			Name: readName(item.get("name"), &names), Method: readMethod(item),
			URL: r.url(item.get("url")), Rate: item.get("rate").number(0.1, maxRequestRate),
		}
		request.Headers, request.Body = r.message(item)
		if request.Name == "health" {
			item.fail(`the name "health" is kept for the health route; give its URL as health, at the top of the file`)
		}
		if total += request.Rate; total > maxDrillRate {
			item.fail("the requests add up to %g a second; the limit is %d", total, maxDrillRate)
		}
		r.Requests = append(r.Requests, request)
	}
}

func readMethod(request *value) string {
	n := request.get("method")
	if n == nil {
		if request.get("body") != nil {
			request.fail("a request with a body needs a method, such as POST")
		}
		return http.MethodGet
	}
	method := strings.ToUpper(n.text())
	n.oneOf("method", method, strings.Fields("GET HEAD POST PUT PATCH DELETE OPTIONS"))
	return method
}
