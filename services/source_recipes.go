package services

import (
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// RecipeFiles has the recipes' files, by their path under services/. It is apart from Tree, since
// `lab copy` hands on none of them.
//
//go:embed recipes/*/*.go recipes/*/*.java recipes/*/*.yml recipes/*/*.sql recipes/config
var RecipeFiles embed.FS

// Recipe is one fix, in Go and in Java or Spring properties.
type Recipe struct{ Dir, Title string }

// Recipes lists what the key "code" of a lab file can name. Those under config are a few lines each,
// with the values of one lab.
var Recipes = []Recipe{
	{"recipes/shorttx", "A short transaction on each side of a remote call"},
	{"recipes/bulkhead", "A bulkhead"},
	{"recipes/spareslots", "A limit with spare slots"},
	{"recipes/fanout", "Admit the request before its calls"},
	{"recipes/acquiretimeout", "A short wait for a connection"},
	{"recipes/breaker", "A timeout with a breaker"},
	{"recipes/retrybudget", "A retry budget"},
	{"recipes/flightcache", "A cache that loads each key once"},
	{"recipes/shed", "Answer 503 when the service is full"},
	{"recipes/locktimeout", "A short lock timeout, with retries"},
	{"recipes/scopedrelease", "A connection that always goes back"},
	{"recipes/priority", "Shed the least important requests first"},
	{"recipes/adaptivelimit", "An adaptive limit"},
	{"recipes/streaming", "Stream with no connection held"},
	{"recipes/config/noworkers", "No worker pool, and a limit on payment"},
	{"recipes/config/twopools", "The workers and the connection pool"},
	{"recipes/config/acceptqueue", "The limits before the handler"},
	{"recipes/config/poolsize", "A small pool"},
	{"recipes/config/oneconnection", "One connection for the whole transaction"},
	{"recipes/config/freshconnections", "Do not lend a dead connection"},
	{"recipes/config/nativecalls", "A limit on native calls"},
	{"recipes/config/cpulimit", "A limit on hashing"},
	{"recipes/config/toollimits", "A bulkhead for each tool"},
	{"recipes/config/replicashare", "Each replica's share of the limits"},
}

// RecipeNames returns the name of each of Recipes, in the same order.
func RecipeNames() (names []string) {
	for _, recipe := range Recipes {
		names = append(names, recipe.Name())
	}
	return names
}

// Name is that of the recipe's folder and of its Go package.
func (r Recipe) Name() string { return path.Base(r.Dir) }

// HasLabValues reports whether the recipe's numbers are those of one lab, and not just examples.
func (r Recipe) HasLabValues() bool { return path.Dir(r.Dir) == "recipes/config" }

// Files returns the recipe's paths in RecipeFiles, without its tests: Go, Java, Spring properties, then SQL.
func (r Recipe) Files() (files []string) {
	for _, pattern := range []string{"*.go", "*.java", "*.yml", "*.sql"} {
		names, _ := fs.Glob(RecipeFiles, path.Join(r.Dir, pattern)) // the patterns are well formed
		files = append(files, names...)
	}
	return slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") })
}
