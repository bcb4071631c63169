package labfile

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"headroom/loadtest/internal/spec"
)

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

// message reads the headers and the body of a request or a reply.
func (r *drillReader) message(n *value) (headers map[string]string, body string) {
	headers, body = r.headers(n.get("headers")), r.body(n.get("body"))
	r.keepFields(body)
	if _, given := headers["Content-Type"]; !given && looksLikeJSON(body) {
		headers["Content-Type"] = "application/json"
	}
	return headers, body
}

func looksLikeJSON(body string) bool {
	body = strings.TrimSpace(strings.ReplaceAll(body, spec.Fresh, "1"))
	return strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[") && json.Valid([]byte(body))
}

func (r *drillReader) headers(n *value) map[string]string {
	headers := map[string]string{}
	if !n.mustBe(mapping) {
		return headers
	}
	for _, item := range n.items() {
		if !headerName.MatchString(item.key) { // it may have the value in it, so it is not repeated
			item.fail(`write each header as Name: "value", with a space after the colon`)
		}
		name := http.CanonicalHeaderKey(item.key)
		if _, given := headers[name]; given {
			item.fail("%q is given twice", name)
		}
		if name == "Content-Length" || name == "Transfer-Encoding" {
			item.fail("leave %s out, since it follows from the body", name)
		}
		item.text()
		headers[name] = strings.TrimSpace(r.expand(item, item.verbatim(), asIs)) // HTTP cannot carry white space at either end
		r.keepHeader(name, headers[name])
		if strings.ContainsAny(headers[name], "\r\n\v\f") {
			item.fail("the header %s must be on one line", name)
		}
	}
	return headers
}

func (r *drillReader) body(n *value) string {
	if n == nil {
		return ""
	}
	if n.shape() == scalar {
		return r.expand(n, n.verbatim(), asIs)
	}
	body := r.asJSON(n)
	if len(body) > maxBodySize {
		n.fail("body is larger than the limit of %d KiB", maxBodySize>>10)
	}
	return body
}

// asJSON keeps the order of keys and the digits of numbers, which a decoder would not.
func (r *drillReader) asJSON(n *value) string {
	var items []string
	for _, item := range n.items() {
		if n.shape() == mapping {
			items = append(items, quoted(r.expand(item, item.key, asIs))+":"+r.asJSON(item))
		} else {
			items = append(items, r.asJSON(item))
		}
	}
	switch n.node.(type) {
	case *ast.MappingNode:
		return "{" + strings.Join(items, ",") + "}"
	case *ast.SequenceNode:
		return "[" + strings.Join(items, ",") + "]"
	case *ast.NullNode:
		if n.node.GetToken().Type == token.ImplicitNullType {
			n.fail(`a key in this body has no value; write null, or put the whole body in 'single quotes'`)
		}
		return "null"
	case *ast.StringNode, *ast.LiteralNode:
		if kind := n.node.GetToken().Type; kind != token.StringType || !json.Valid([]byte(n.verbatim())) { // YAML takes 1e3 for text
			return quoted(r.expand(n, n.verbatim(), asIs))
		}
	}
	if !json.Valid([]byte(n.verbatim())) {
		n.fail("%s is not a number, true or false as JSON writes them; if it is text, quote it", n.key)
	}
	return n.verbatim()
}

func quoted(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string into memory: cannot fail
	return strings.TrimSpace(out.String())
}
