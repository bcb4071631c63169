package curl

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

func inQuery(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }

// withVariables writes a text as a drill file has it.
func withVariables(text string) string {
	return marked.ReplaceAllString(strings.ReplaceAll(text, "${", "$${"), "$${$1}")
}

// quoted prefers single quotes, in which JSON stays readable.
func quoted(text string) string {
	if strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsPrint(c) }) {
		return strconv.Quote(text)
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

func scalar(text string) string { return quoted(withVariables(text)) }

var plainKey = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

func key(name string) string {
	if plainKey.MatchString(name) {
		return name
	}
	return scalar(name)
}

func (r *request) url() string {
	address := r.scheme
	if user, password, ok := strings.Cut(r.user, ":"); ok {
		address += escaped(user, inQuery) + ":" + escaped(password, inQuery) + "@"
	}
	if address += r.host + r.path; r.query != "" {
		address += "?" + r.query
	}
	return address
}

// yaml is the request as an item of requests.
func (r *request) yaml(name string) string {
	text := fmt.Sprintf("  - name: %s\n    method: %s\n    url: %s\n", name, key(r.method), scalar(r.url()))
	text += mapping("headers", r.headers) + mapping("form", r.form)
	switch {
	case r.bodyFile != "":
		text += "    body_file: " + quoted(r.bodyFile) + "\n"
	case hasVariable(r.body) && json.Valid([]byte(r.body)) && strings.ContainsAny(strings.TrimSpace(r.body)[:1], "{["):
		text += "    body: " + flow(r.body) + "\n" // in a mapping, the drill escapes a variable for JSON
	case r.body != "":
		text += "    body: " + scalar(r.body) + "\n"
	}
	return text
}

// mapping makes a list of the values of a name that comes more than once.
func mapping(title string, pairs []pair) string {
	if len(pairs) == 0 {
		return ""
	}
	var names []string
	values := map[string][]string{}
	for _, p := range pairs {
		names, values[p.name] = append(names, p.name), append(values[p.name], scalar(p.value))
	}
	var text strings.Builder
	for _, name := range names {
		if all := values[name]; len(all) > 1 {
			fmt.Fprintf(&text, "      %s: [%s]\n", key(name), strings.Join(all, ", "))
		} else if len(all) == 1 {
			fmt.Fprintf(&text, "      %s: %s\n", key(name), all[0])
		}
		delete(values, name)
	}
	return "    " + title + ":\n" + text.String()
}

var jsonToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[:,]|\s+`)

// flow writes valid JSON on one line, with only the escapes that YAML has too.
func flow(body string) string {
	return jsonToken.ReplaceAllStringFunc(body, func(token string) string {
		var text string
		switch {
		case slices.Contains([]string{":", ","}, token):
			return token + " "
		case json.Unmarshal([]byte(token), &text) != nil: // white space
			return ""
		}
		return strconv.Quote(withVariables(text))
	})
}
