package curl

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/secret"
)

// Until the file is written, a variable's name stands between two characters that Unicode keeps out of all text.
const (
	variableStart = "\ufdd0"
	variableEnd   = "\ufdd1"
)

var marked = regexp.MustCompile(variableStart + `(\w+)` + variableEnd)

func variable(name string) string { return variableStart + name + variableEnd }

func hasVariable(text string) bool { return strings.Contains(text, variableStart) }

var markedOrFresh = regexp.MustCompile(marked.String() + `|` + regexp.QuoteMeta(file.Fresh))

// escaped escapes all but the variables and {{fresh}}.
func escaped(text string, escape func(string) string) string {
	return file.EscapeAround(markedOrFresh, text, escape)
}

// variables takes the secrets out of requests.
type variables struct {
	// names has the variable for each secret, and meanings what to put in each variable.
	names, meanings map[string]string
	line            int
}

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	notWord   = regexp.MustCompile(`[^A-Z0-9]+`)
)

// nameFor has a prefix, so that a field called pwd or path does not take the shell's own variable.
func nameFor(field string) string {
	name := strings.Trim(notWord.ReplaceAllString(strings.ToUpper(wordStart.ReplaceAllString(unescaped(field), "${1}_$2")), "_"), "_")
	return "DRILL_" + cmp.Or(strings.TrimPrefix(name[:min(len(name), 40)], "X_"), "VALUE")
}

// take returns the variable for a secret.
func (v *variables) take(field, value, meaning string) string {
	if strings.TrimSpace(markedOrFresh.ReplaceAllString(value, "")) == "" {
		return value
	}
	if v.names[value] == "" {
		name := nameFor(field)
		for n := 2; v.meanings[name] != ""; n++ {
			name = fmt.Sprintf("%s_%d", nameFor(field), n)
		}
		v.names[value], v.meanings[name] = name, fmt.Sprintf("%s (line %d)", meaning, v.line)
	}
	return variable(v.names[value])
}

var postmanVariable = regexp.MustCompile(`\{\{(\$?[A-Za-z][\w.-]{0,39})\}\}`)

// fromPostman takes the variables that Postman had no value for.
func (v *variables) fromPostman(arg string) string {
	return postmanVariable.ReplaceAllStringFunc(arg, func(found string) string {
		name := strings.Trim(found, "{}")
		if name == "fresh" || name == "$guid" || name == "$randomUUID" {
			return file.Fresh
		}
		return v.take(name, found, "the value of "+found)
	})
}

var (
	newEachTime = regexp.MustCompile(`(?i)idempoten|^(?:x-)?(?:request|correlation)-id$`)
	authScheme  = regexp.MustCompile(`(?i)^(?:bearer|basic|token|apikey|api-key|jwt|digest|dpop) +`)
	// In a header or a query, a long word with a digit may be a key, whatever it is called.
	opaque = regexp.MustCompile(`^[\w+/=%.~-]{20,}$`)
)

func (v *variables) field(name, value, where string, opaqueToo bool) string {
	meaning := fmt.Sprintf("%s in the %s", name, where)
	switch {
	case newEachTime.MatchString(name):
		return file.Fresh
	case secret.IsCredential(name), opaqueToo && opaque.MatchString(value) && strings.ContainsAny(value, "0123456789"):
		return v.take(name, value, meaning)
	}
	return v.within(value, where)
}

// longestToken tells a token from a file that is sent as base64.
const longestToken = 4 << 10

func (v *variables) within(text, where string) string {
	text = secret.Replace(text, secret.Credentials(text), func(name, value string) string { return v.field(name, value, where, false) })
	if strings.Contains(text, ";base64,") {
		return text
	}
	return secret.Replace(text, secret.Tokens(text), func(name, value string) string {
		if len(value) > longestToken {
			return value
		}
		return v.take(name, value, "what looks like a token in the "+where)
	})
}

func (v *variables) takeFrom(r *request) {
	if user, password, _ := strings.Cut(r.user, ":"); password != "" {
		r.user = user + ":" + v.take("password", password, "the user's password")
	} else if user != "" {
		r.user = v.take("user", user, "the user, who has no password") + ":"
	}
	for i, h := range r.headers {
		switch scheme := authScheme.FindString(h.value); {
		case h.name == "Content-Type" || h.name == "Accept" || h.name == "Origin" || h.name == "Host":
		case scheme != "" && secret.IsCredential(h.name):
			r.headers[i].value = scheme + v.take("token", h.value[len(scheme):], fmt.Sprintf("what follows %q in the header %s", strings.TrimSpace(scheme), h.name))
		default:
			r.headers[i].value = v.field(h.name, h.value, "headers", true)
		}
	}
	r.path = v.within(r.path, "path")
	parameters := strings.Split(r.query, "&")
	for i, parameter := range parameters {
		name, value, ok := strings.Cut(parameter, "=")
		if !ok {
			parameters[i] = v.within(parameter, "query")
		} else if taken := v.field(name, unescaped(value), "query, with no % escapes", true); taken != unescaped(value) {
			parameters[i] = name + "=" + escaped(taken, inQuery)
		}
	}
	r.query = strings.Join(parameters, "&")
	for i, f := range r.form {
		r.form[i].value = v.field(f.name, f.value, "form, with no % escapes", false)
	}
	r.body = v.within(r.body, "body")
}

// everywhere replaces a secret where it comes again under another name, or none. A short one could be any word.
func (v *variables) everywhere() *strings.Replacer {
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(v.names), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		if len(value) >= 6 && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") != "" || len(value) >= 12 {
			pairs = append(pairs, value, variable(v.names[value]))
		}
	}
	return strings.NewReplacer(pairs...)
}
