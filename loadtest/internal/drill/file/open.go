// Package file reads a drill file. What it returns has been checked in full, so nothing is sent to find a mistake in it.
package file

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

	"headroom/loadtest/internal/drill/secret"
	"headroom/loadtest/internal/yamlfile"
)

// Starter is a commented drill file to start from.
//
//go:embed starter.yaml
var Starter string

// The ceilings on a drill, which docs/drill.md states.
const (
	maxDependencies  = 8
	maxRequests      = 20
	maxTimeoutWithin = time.Minute
	maxLimitWithin   = 1000
	maxBodySize      = 32 << 10
)

// reader fills in a drill, and collects its secrets as it meets them.
type reader struct {
	Drill
	allowedHosts []string
}

// Options are what a file is checked against.
type Options struct {
	// AllowedHosts may be named beside loopback.
	AllowedHosts []string
	// Causes may be accepted.
	Causes []string
}

// Open returns the drill in a file, with its variables filled in from the environment.
func Open(file string, o Options) (*Drill, error) {
	if err := yamlfile.CheckRegular(file); err != nil {
		return nil, err
	}
	text, err := yamlfile.ReadText(os.DirFS(filepath.Dir(file)), filepath.Base(file), yamlfile.MaxSize)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return parse(file, text, o.AllowedHosts)
}

func parse(file, text string, allowedHosts []string) (*Drill, error) {
	r := reader{Drill: Drill{Secrets: new(secret.Set), RecoverWithin: 90 * time.Second}}
	if err := r.allow(allowedHosts); err != nil {
		return nil, err
	}
	root, err := yamlfile.Parse(file, text, "drill")
	if err != nil {
		return nil, err
	}
	root.CheckSchema()
	root.Keys("schema name dependencies requests", "database health timeout_within limit_within")
	r.Name = root.Get("name").Name(new([]string))
	timeoutWithin := cmp.Or(root.Get("timeout_within").Duration(time.Second, maxTimeoutWithin), 10*time.Second)
	limitWithin := cmp.Or(root.Get("limit_within").Whole(1, maxLimitWithin), 50)
	r.readDependencies(root.Get("dependencies"))
	r.Health = r.url(root.Get("health"))
	r.readRequests(root.Get("requests"))
	for i := range r.Dependencies {
		r.Dependencies[i].TimeoutWithin, r.Dependencies[i].LimitWithin = timeoutWithin, limitWithin
	}
	r.Database = r.connection(root.Get("database"))
	if root.Err() != nil {
		place, message, _ := strings.Cut(strings.TrimPrefix(root.Err().Error(), file), " ")
		return nil, errors.New(file + place + " " + r.Secrets.Hide(message))
	}
	return &r.Drill, nil
}

func (r *reader) readDependencies(n *yamlfile.Value) {
	var names []string
	items := n.ListOf(1, maxDependencies)
	for _, item := range items {
		item.Keys("name listen", "reply upstream")
		if (item.Get("reply") == nil) == (item.Get("upstream") == nil) {
			item.Fail("a dependency needs either reply, such as {status: 200}, or upstream, the URL of the real one")
		}
		r.Dependencies = append(r.Dependencies, Dependency{
			Name: item.Get("name").Name(&names), Listen: r.listen(item.Get("listen")), Reply: r.reply(item.Get("reply")),
		})
	}
	for i, item := range items { // once every listener is known
		r.Dependencies[i].Upstream = r.url(item.Get("upstream"))
	}
}

func (r *reader) reply(n *yamlfile.Value) *Reply {
	if n == nil {
		return nil
	}
	n.Keys("", "status headers body")
	reply := &Reply{Status: cmp.Or(n.Get("status").Whole(200, 599), http.StatusOK)}
	reply.Headers, reply.Body = r.message(n)
	refuseFresh(n, fmt.Sprint(reply.Headers, reply.Body))
	return reply
}

func (r *reader) readRequests(n *yamlfile.Value) {
	var names []string
	var total float64
	for _, item := range n.ListOf(1, maxRequests) {
		item.Keys("name url", "rate method headers body")
		request := Request{
			Name: item.Get("name").Name(&names), Step: Step{Method: readMethod(item), URL: r.url(item.Get("url"))},
			Rate: item.Get("rate").Number(0.1, MaxRequestRate),
		}
		request.Headers, request.Body = r.message(item)
		if request.Name == HealthName {
			item.Fail(`the name "health" is kept for the health route; give its URL as health, at the top of the file`)
		}
		if total += request.Rate; total > MaxRate {
			item.Fail("the requests add up to %g a second; the limit is %d", total, MaxRate)
		}
		r.Requests = append(r.Requests, request)
	}
}

func readMethod(request *yamlfile.Value) string {
	n := request.Get("method")
	if n == nil {
		if request.Get("body") != nil {
			request.Fail("a request with a body needs a method, such as POST")
		}
		return http.MethodGet
	}
	method := strings.ToUpper(n.Text())
	n.OneOf("method", method, strings.Fields("GET HEAD POST PUT PATCH DELETE OPTIONS"))
	return method
}
