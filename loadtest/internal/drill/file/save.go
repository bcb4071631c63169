package file

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"headroom/loadtest/internal/yamlfile"
)

func readSave(n *yamlfile.Value) Save {
	save := Save{Name: n.Key}
	if n.Shape() != yamlfile.Mapping {
		save.JSON = jsonPath(n)
		return save
	}
	n.Keys("", "header cookie pattern")
	if len(n.Items()) != 1 {
		n.Fail("%s must be a JSON path, or one of {header: NAME}, {cookie: NAME} and {pattern: '...(...)...'}", n.Key)
	}
	save.Header, save.Cookie = n.Get("header").Text(), n.Get("cookie").Text()
	if name := save.Header + save.Cookie; name != "" && !headerName.MatchString(name) {
		n.Fail("%s needs only the name of the header or the cookie, such as Location", n.Key)
	}
	if pattern := n.Get("pattern"); pattern.Text() != "" {
		var err error
		if save.Pattern, err = regexp.Compile(strings.TrimSuffix(pattern.Verbatim(), "\n")); err != nil {
			pattern.Fail("pattern is not a regular expression as Go reads them (%v)", err)
		} else if groups := save.Pattern.NumSubexp(); groups != 1 {
			pattern.Fail(`pattern needs one pair of ( ) round the value, as in 'value="(.*?)"', and has %d; write any other as (?: )`, groups)
		}
	}
	return save
}

// pathStep matches .key, [0], ['key'] and ["key"].
var pathStep = regexp.MustCompile(`^(?:\.([^.\[\]*{}]+)|\.?\[(\d+)\]|\.?\['([^']+)'\]|\.?\["([^"]+)"\])`)

// jsonPath takes a path as JavaScript, JSONPath or jq write it, and returns it as gjson does.
func jsonPath(n *yamlfile.Value) string {
	rest := n.Text()
	switch {
	case rest == "$" || rest == ".":
		return "@this"
	case strings.HasPrefix(rest, "$.") || strings.HasPrefix(rest, "$["):
		rest = rest[1:]
	case !strings.HasPrefix(rest, ".") && !strings.HasPrefix(rest, "["):
		rest = "." + rest
	}
	var keys []string
	for rest != "" {
		match := pathStep.FindStringSubmatch(rest)
		if match == nil {
			n.Fail("%s must be the path to one value, such as data.token or items[0].id, with no wildcard or filter", n.Key)
			return ""
		}
		keys, rest = append(keys, gjson.Escape(strings.Join(match[1:], ""))), rest[len(match[0]):]
	}
	return strings.Join(keys, ".")
}
