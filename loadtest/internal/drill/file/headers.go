package file

import (
	"net/http"
	"regexp"
	"strings"

	"headroom/loadtest/internal/yamlfile"
)

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

func (r *reader) headers(n *yamlfile.Value) map[string]string {
	headers := map[string]string{}
	if !n.MustBe(yamlfile.Mapping) {
		return headers
	}
	for _, item := range n.Items() {
		if !headerName.MatchString(item.Key) { // it may have the value in it, so it is not repeated
			item.Fail(`write each header as Name: "value", with a space after the colon`)
		}
		name := http.CanonicalHeaderKey(item.Key)
		if _, given := headers[name]; given {
			item.Fail("%q is given twice", name)
		}
		if name == "Content-Length" || name == "Transfer-Encoding" {
			item.Fail("leave %s out, since it follows from the body", name)
		}
		item.Text()
		headers[name] = strings.TrimSpace(r.expand(item, item.Verbatim(), asIs)) // HTTP cannot carry white space at either end
		r.keepHeader(name, headers[name])
		if strings.ContainsAny(headers[name], "\r\n\v\f") {
			item.Fail("the header %s must be on one line", name)
		}
	}
	return headers
}
