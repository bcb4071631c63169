package file

import (
	"encoding/json"
	"html"
	"maps"
	"net/url"
	"regexp"
	"strings"
)

// Fresh stands, in a request's URL, headers and body, for a UUID that is new each time it is sent.
const Fresh = "{{fresh}}"

// placeholder matches {{fresh}}, {{digits:10}}, and the name of a saved or a listed value.
var placeholder = regexp.MustCompile(`\{\{([\w-]+|digits:(?:[1-9]|1[0-8]))\}\}`)

// Fill replaces each placeholder that has a value, escaped to fit where it stands. Any other stays as it is.
func (s Step) Fill(value func(name string) (string, bool)) Step {
	fill := func(text string, escape func(string) string) string {
		return replace(text, func(name string) (string, bool) {
			v, ok := value(name)
			return escape(v), ok
		})
	}
	unchanged := func(v string) string { return v }

	if link, ok := linked(s.URL, value); ok {
		s.URL = link
	} else if path, query, hasQuery := strings.Cut(s.URL, "?"); hasQuery {
		s.URL = fill(path, inPath) + "?" + fill(query, inQuery)
	} else {
		s.URL = fill(path, inPath)
	}
	switch kind := strings.ToLower(s.Headers["Content-Type"]); {
	case s.Binary:
	case strings.Contains(kind, "json"):
		s.Body = fill(s.Body, inJSON)
	case strings.Contains(kind, "x-www-form-urlencoded"):
		s.Body = fill(s.Body, inQuery)
	case strings.Contains(kind, "xml"):
		s.Body = fill(s.Body, html.EscapeString)
	default:
		s.Body = fill(s.Body, unchanged)
	}
	s.Headers, s.Contains = maps.Clone(s.Headers), fill(s.Contains, unchanged)
	for name, text := range s.Headers {
		s.Headers[name] = fill(text, unchanged)
	}
	return s
}

var wholePath = regexp.MustCompile(`^(\w+://[^/?]+)/\{\{([\w-]+)\}\}$`)

// linked follows a link, such as a saved Location, that is the whole of a URL's path. The host stays the file's.
func linked(address string, value func(name string) (string, bool)) (string, bool) {
	match := wholePath.FindStringSubmatch(address)
	if match == nil {
		return "", false
	}
	text, _ := value(match[2])
	link, err := url.Parse(text)
	if err != nil || !strings.HasPrefix(link.Path, "/") {
		return "", false
	}
	return match[1] + link.RequestURI(), true
}

func replace(text string, value func(name string) (string, bool)) string {
	if !placeholder.MatchString(text) {
		return text // and not a copy for each request
	}
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		if v, ok := value(strings.Trim(found, "{}")); ok {
			return v
		}
		return found
	})
}

func inPath(value string) string { return (&url.URL{Path: value}).EscapedPath() }

func inQuery(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }

func inJSON(value string) string {
	quoted, _ := json.Marshal(value) // a string: cannot fail
	return string(quoted[1 : len(quoted)-1])
}
