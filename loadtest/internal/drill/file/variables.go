package file

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"headroom/loadtest/internal/yamlfile"
)

var (
	variable     = regexp.MustCompile(`\$\$\{|\$\{(\w+)\}|\$\{`)
	beforeLogin  = regexp.MustCompile(`://[^/?@]*$`)
	restOfLogin  = regexp.MustCompile(`^[^/?@]*@`)
	inQueryValue = regexp.MustCompile(`\?.*=[^&]*$`)
)

// An escaper makes a variable's value fit between two texts.
type escaper func(before, value, after string) string

func asIs(_, value, _ string) string { return value }

// inURL escapes a password or a query's value. Anywhere else a variable may be the URL itself, or a part of its path.
func inURL(before, value, after string) string {
	if beforeLogin.MatchString(before) && restOfLogin.MatchString(after) || inQueryValue.MatchString(before) {
		return inQuery(value)
	}
	return value
}

// expand checks the placeholders in text, which is that of n, and fills in its variables.
func (r *reader) expand(n *yamlfile.Value, text string, escape escaper) string {
	r.check(n, text)
	return r.variables(n, text, escape, maxBodySize)
}

// variables replaces each ${NAME}, and each $${ with ${.
func (r *reader) variables(n *yamlfile.Value, text string, escape escaper, limit int) string {
	var expanded strings.Builder
	done := 0
	for _, at := range variable.FindAllStringSubmatchIndex(text, -1) {
		expanded.WriteString(text[done:at[0]])
		done = at[1]
		switch match := text[at[0]:at[1]]; match {
		case "$${":
			expanded.WriteString("${")
		case "${":
			n.Fail("a variable is written ${NAME}, with no default; for the characters ${ themselves, write $${")
		default:
			expanded.WriteString(escape(expanded.String(), r.environment(n, text[at[2]:at[3]]), text[done:]))
		}
		if expanded.Len() > limit {
			break
		}
	}
	return bounded(n, expanded.String()+text[done:], limit)
}

// environment takes an empty variable for a mistake, because that is what CI gives for a secret that it lacks.
func (r *reader) environment(n *yamlfile.Value, name string) string {
	text := r.getenv(name)
	switch {
	case text == "":
		n.Fail("the environment variable %s is not set, or is empty; set it, or write $${%s} for that text itself", name, name)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, yamlfile.IsControl):
		n.Fail("the environment variable %s is not plain UTF-8 text", name)
	case len(text) <= maxBodySize:
		r.Secrets.Add(text)
	}
	return text
}
