package file

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"headroom/loadtest/internal/yamlfile"
	"headroom/services/platform/envconfig"
)

var (
	// attempted matches what its writer may have meant as a placeholder.
	attempted    = regexp.MustCompile(`\{\{\s*[\w$][\w$.:\s-]{0,60}\}\}`)
	almostFresh  = regexp.MustCompile(`(?i)^fresh$`)
	almostDigits = regexp.MustCompile(`(?i)^digits\s*:`)
	valueName    = regexp.MustCompile(`^[\w-]{1,40}$`)
)

// names are the saved and listed values of a file.
type names struct {
	// inFile has them all. In a file with none, an unknown {{name}} is the user's own text, such as a template.
	inFile map[string]bool
	// ready has those that the step being read can use. It is nil outside a step.
	ready map[string]bool
}

func namesIn(root *yamlfile.Value) names {
	all := map[string]bool{}
	add := func(mapping *yamlfile.Value) {
		for _, item := range mapping.Items() {
			all[item.Key] = true
		}
	}
	steps := stepsOf(root.Get("login"))
	for _, request := range root.Get("requests").Items() {
		add(request.Get("values"))
		steps = append(steps, stepsOf(request.Get("before"))...)
	}
	for _, step := range steps {
		add(step.Get("save"))
	}
	return names{inFile: all}
}

// define lets the steps from here on use the value that n names.
func (ns names) define(n *yamlfile.Value) {
	switch {
	case !valueName.MatchString(n.Key):
		n.Fail("the name of a value must be 1 to 40 letters, digits, - or _, with a colon and a space after it")
	case almostFresh.MatchString(n.Key):
		n.Fail("%s is always a new UUID; give this value another name", Fresh)
	}
	ns.ready[n.Key] = true
}

func isBuiltIn(name string) bool {
	return name == "fresh" || strings.HasPrefix(name, "digits:") && placeholder.MatchString("{{"+name+"}}")
}

// check refuses a placeholder that would be sent as text by mistake.
func (ns names) check(n *yamlfile.Value, text string) {
	for _, found := range attempted.FindAllString(text, -1) {
		name := strings.Trim(found, "{}")
		switch bare := strings.TrimSpace(name); {
		case ns.ready == nil && (isBuiltIn(name) || ns.inFile[name]):
			n.Fail("%s works only in the url, headers and body of a request, and in contains", found)
		case isBuiltIn(name) || ns.ready[name]:
		case almostFresh.MatchString(bare):
			n.Fail("write %s exactly so, in lower case and with no spaces", Fresh)
		case almostDigits.MatchString(bare):
			n.Fail("write fresh digits as {{digits:10}}, with a length from 1 to 18 and no spaces")
		case ns.ready == nil || len(ns.inFile) == 0:
		case ns.inFile[name]:
			n.Fail("%s has no value here; save it in login or in an earlier step of this request's before, or list it in this request's values", found)
		default:
			n.Fail("unknown placeholder %s; did you mean {{%s}}?", found, envconfig.Nearest(bare, append(slices.Sorted(maps.Keys(ns.inFile)), "fresh", "digits:10")))
		}
	}
}

// blank puts with in the place of each placeholder that will be filled.
func (ns names) blank(text, with string) string {
	return replace(text, func(name string) (string, bool) { return with, isBuiltIn(name) || ns.inFile[name] })
}

// EscapeAround escapes all of a text but what a pattern matches.
func EscapeAround(kept *regexp.Regexp, text string, escape func(string) string) string {
	var out strings.Builder
	done := 0
	for _, at := range kept.FindAllStringIndex(text, -1) {
		out.WriteString(escape(text[done:at[0]]) + text[at[0]:at[1]])
		done = at[1]
	}
	return out.String() + escape(text[done:])
}
