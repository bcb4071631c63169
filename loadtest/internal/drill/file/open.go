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
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/drill/secret"
	"headroom/loadtest/internal/stats"
	"headroom/loadtest/internal/yamlfile"
)

// Starter is a commented drill file to start from.
//
//go:embed starter.yaml
var Starter string

// The ceilings on a drill, which docs/drill-file.md states.
const (
	// MaxRequests is how many kinds of request a file may have.
	MaxRequests      = 20
	maxDependencies  = 8
	maxSteps         = 10 // in login, or in one before
	maxNames         = 20 // in one save, or in one values
	maxListed        = 1000
	maxFields        = 200
	maxTimeoutWithin = time.Minute
	maxRecoverWithin = 10 * time.Minute
	maxLimitWithin   = 1000
	maxReplicas      = 10_000
	maxConnections   = 262_143 // PostgreSQL's own
	maxBodySize      = 32 << 10
	maxBodyFileSize  = 1 << 20
	maxFilledSize    = 128 << 10
)

// reader fills in a drill, and collects its secrets as it meets them.
type reader struct {
	Drill
	names
	// folder holds the drill file.
	folder       string
	allowedHosts []string
	getenv       func(name string) string
}

// Options are what a file is checked against.
type Options struct {
	// AllowedHosts may be named beside loopback.
	AllowedHosts []string
	// Causes may be accepted.
	Causes []string
	// StandBy reads only what the drill listens for, since a variable of the rest, such as a token, may not be known yet.
	StandBy bool
	// Getenv is os.Getenv if it is nil.
	Getenv func(name string) string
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
	return Parse(file, text, o)
}

// Parse is Open for a text that has been read.
func Parse(file, text string, o Options) (*Drill, error) {
	r := reader{Drill: Drill{Secrets: new(secret.Set)}, folder: filepath.Dir(file), getenv: os.Getenv}
	if o.Getenv != nil {
		r.getenv = o.Getenv
	}
	if err := r.allow(o.AllowedHosts); err != nil {
		return nil, err
	}
	root, err := yamlfile.Parse(file, text, "drill")
	if err != nil {
		return nil, err
	}
	root = root.Without("x-")
	root.CheckSchema()
	root.Keys("schema name requests", "dependencies database database_listen replicas max_connections health login accept timeout_within limit_within recover_within")
	r.Name, r.names = root.Get("name").Name(new([]string)), namesIn(root)
	r.RecoverWithin = cmp.Or(root.Get("recover_within").Duration(time.Second, maxRecoverWithin), 90*time.Second)
	limits := withLimits(root, Dependency{TimeoutWithin: 10 * time.Second, LimitWithin: 50})
	r.readRelay(root, limits)
	r.readDependencies(root, limits)
	if r.Relay != nil || !o.StandBy {
		r.readDatabase(root)
	}
	if !o.StandBy {
		r.readService(root, o)
	}
	if root.Err() != nil {
		place, message, _ := strings.Cut(strings.TrimPrefix(root.Err().Error(), file), " ")
		return nil, errors.New(file + place + " " + r.Secrets.Hide(message))
	}
	return &r.Drill, nil
}

func (r *reader) readService(root *yamlfile.Value, o Options) {
	r.Health = r.url(root.Get("health"))
	r.ready = map[string]bool{}
	r.Login = r.steps(root.Get("login"), nil)
	r.readRequests(root.Get("requests"))
	r.readAccept(root.Get("accept"), o.Causes)
}

// withLimits replaces those that n gives.
func withLimits(n *yamlfile.Value, d Dependency) Dependency {
	d.TimeoutWithin = cmp.Or(n.Get("timeout_within").Duration(time.Second, maxTimeoutWithin), d.TimeoutWithin)
	d.LimitWithin = cmp.Or(n.Get("limit_within").Whole(1, maxLimitWithin), d.LimitWithin)
	return d
}

func (r *reader) readDependencies(root *yamlfile.Value, defaults Dependency) {
	var names []string
	var items []*yamlfile.Value
	// A key whose items were all deleted has no value.
	if n := root.Get("dependencies"); n.Shape() != yamlfile.Scalar || n.Verbatim() != "" {
		items = n.ListOf(0, maxDependencies)
	}
	if len(items) == 0 && r.Relay == nil {
		cmp.Or(root.Get("dependencies"), root).Fail("there is nothing to disturb; list one of the service's dependencies, or add database and database_listen")
	}
	for _, item := range items {
		item.Keys("name listen", "reply upstream timeout_within limit_within")
		if (item.Get("reply") == nil) == (item.Get("upstream") == nil) {
			item.Fail("a dependency needs either reply, such as {status: 200}, or upstream, the URL of the real one")
		}
		d := withLimits(item, defaults)
		d.Name, d.Listen, d.Reply = item.Get("name").Name(&names), r.listen(item.Get("listen")), r.reply(item.Get("reply"))
		if d.Name == DatabaseName && r.Relay != nil {
			item.Get("name").Fail("with database_listen, the name %s is the database's; choose another", DatabaseName)
		}
		r.Dependencies = append(r.Dependencies, d)
	}
	for i, item := range items { // once every listener is known
		r.Dependencies[i].Upstream = r.url(item.Get("upstream"))
	}
}

func (r *reader) reply(n *yamlfile.Value) *Reply {
	if n == nil {
		return nil
	}
	n.Keys("", "status headers body body_file")
	reply := &Reply{Status: cmp.Or(n.Get("status").Whole(200, 599), http.StatusOK)}
	reply.Headers, reply.Body, _ = r.message(n)
	return reply
}

func (r *reader) readAccept(n *yamlfile.Value, causes []string) {
	dependencies := stats.Each(r.Dependencies, func(d Dependency) string { return d.Name })
	if r.Database != nil && !slices.Contains(dependencies, DatabaseName) {
		dependencies = append(dependencies, DatabaseName)
	}
	for _, item := range n.ListOf(0, (maxDependencies+1)*len(causes)) {
		if item.Keys("cause dependency reason", ""); item.Err() != nil {
			return
		}
		known := Accepted{
			Cause: item.Get("cause").Choice(causes...), Dependency: item.Get("dependency").Choice(dependencies...),
			Reason: r.Secrets.Hide(item.Get("reason").Text()),
		}
		if slices.ContainsFunc(r.Accept, func(a Accepted) bool { return a.Cause == known.Cause && a.Dependency == known.Dependency }) {
			item.Fail("%s is already accepted for %s", known.Cause, known.Dependency)
		}
		r.Accept = append(r.Accept, known)
	}
}
