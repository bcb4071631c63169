package file

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"

	"headroom/loadtest/internal/yamlfile"
)

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

// message reads the headers and the body of a request or a reply.
func (r *reader) message(n *yamlfile.Value) (headers map[string]string, body string) {
	headers, body = r.headers(n.Get("headers")), r.body(n.Get("body"))
	r.keepFields(body)
	if _, given := headers["Content-Type"]; !given && looksLikeJSON(body) {
		headers["Content-Type"] = "application/json"
	}
	return headers, body
}

func looksLikeJSON(body string) bool {
	body = strings.TrimSpace(strings.ReplaceAll(body, Fresh, "1"))
	return strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[") && json.Valid([]byte(body))
}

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

func (r *reader) body(n *yamlfile.Value) string {
	if n == nil {
		return ""
	}
	if n.Shape() == yamlfile.Scalar {
		return r.expand(n, n.Verbatim(), asIs)
	}
	body := n.JSON(func(at *yamlfile.Value, text string) string { return r.expand(at, text, asIs) })
	if len(body) > maxBodySize {
		n.Fail("body is larger than the limit of %d KiB", maxBodySize>>10)
	}
	return body
}
