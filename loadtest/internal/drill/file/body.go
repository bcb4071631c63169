package file

import (
	"cmp"
	"encoding/json"
	"io"
	"mime"
	"mime/multipart"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"headroom/loadtest/internal/yamlfile"
)

// The two encodings of a form.
const (
	PlainForm     = "application/x-www-form-urlencoded"
	MultipartForm = "multipart/form-data"
)

// boundary parts the fields of a multipart form.
const boundary = "headroom-drill-5f0c1b7e9a3d4c68"

func bodiesOf(n *yamlfile.Value) []*yamlfile.Value {
	return slices.DeleteFunc([]*yamlfile.Value{n.Get("body"), n.Get("body_file"), n.Get("form")}, func(v *yamlfile.Value) bool { return v == nil })
}

// message reads the headers and the body of a step or a reply.
func (r *reader) message(n *yamlfile.Value) (headers map[string]string, body string, binary bool) {
	headers = r.headers(n.Get("headers"))
	var kind string
	switch bodies := bodiesOf(n); {
	case len(bodies) == 0:
	case len(bodies) > 1:
		bodies[1].Fail("%s and %s are both given; a request has one body", bodies[0].Key, bodies[1].Key)
	case bodies[0].Key == "form":
		body, headers["Content-Type"] = r.form(bodies[0], cmp.Or(headers["Content-Type"], PlainForm))
	case bodies[0].Key == "body_file":
		body, kind, binary = r.bodyFile(bodies[0])
	default:
		if body = r.body(bodies[0]); r.looksLikeJSON(body) {
			kind = "application/json"
		}
	}
	if !binary {
		r.keepFields(body)
	}
	if _, given := headers["Content-Type"]; !given && kind != "" {
		headers["Content-Type"] = kind
	}
	return headers, body, binary
}

func (r *reader) looksLikeJSON(body string) bool {
	body = strings.TrimSpace(r.blank(body, "1"))
	return strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[") && json.Valid([]byte(body))
}

func (r *reader) body(n *yamlfile.Value) string {
	if n.Shape() == yamlfile.Scalar {
		return r.expand(n, n.Verbatim(), asIs)
	}
	return bounded(n, n.JSON(func(at *yamlfile.Value, text string) string { return r.expand(at, text, asIs) }), maxBodySize)
}

func bounded(n *yamlfile.Value, text string, limit int) string {
	if len(text) > limit {
		n.Fail("%s is larger than the limit of %d KiB", n.Key, limit>>10)
		return ""
	}
	return text
}

// bodyFile treats text as it would a body. Anything else is sent as it is.
func (r *reader) bodyFile(n *yamlfile.Value) (body, kind string, binary bool) {
	name := filepath.FromSlash(n.Text())
	if !filepath.IsAbs(name) {
		name = filepath.Join(r.folder, name)
	}
	body, err := readStart(name, maxBodyFileSize+1)
	if err != nil {
		n.Fail("body_file is looked for beside the drill file: %v", err)
	}
	body = bounded(n, body, maxBodyFileSize)
	kind = cmp.Or(mime.TypeByExtension(filepath.Ext(name)), "application/octet-stream")
	if !utf8.ValidString(body) || strings.ContainsFunc(body, yamlfile.IsControl) {
		return body, kind, true
	}
	body = strings.TrimPrefix(body, "\ufeff")
	r.check(n, body)
	if body = r.variables(n, body, asIs, maxBodyFileSize); len(body) > maxFilledSize && r.blank(body, "") != body {
		n.Fail("a body_file with placeholders is copied for each request, so its limit is %d KiB", maxFilledSize>>10)
	}
	if r.looksLikeJSON(body) {
		kind = "application/json"
	}
	return body, kind, false
}

func readStart(name string, bytes int64) (string, error) {
	if err := yamlfile.CheckRegular(name); err != nil {
		return "", err
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, bytes))
	return string(start), err
}

// form returns the body, and the Content-Type that goes with it.
func (r *reader) form(n *yamlfile.Value, kind string) (_, _ string) {
	var pairs []string
	var parts strings.Builder
	writer := multipart.NewWriter(&parts)
	_ = writer.SetBoundary(boundary) // a constant, and valid
	for _, field := range n.MappingOf(maxFields) {
		for _, item := range field.OneOrMore() {
			item.MustBe(yamlfile.Scalar)
			name, text := r.expand(field, field.Key, asIs), r.expand(item, item.Verbatim(), asIs)
			r.keepField(name, text)
			pairs = append(pairs, inForm(name)+"="+inForm(text))
			_ = writer.WriteField(name, text) // into memory: cannot fail
		}
	}
	_ = writer.Close() // likewise
	switch media, _, _ := mime.ParseMediaType(kind); media {
	case MultipartForm:
		return bounded(n, parts.String(), maxBodySize), writer.FormDataContentType()
	case PlainForm:
	default:
		n.Fail("the Content-Type of a form is %s, which is the default, or %s; for any other, write body", PlainForm, MultipartForm)
	}
	return bounded(n, strings.Join(pairs, "&"), maxBodySize), kind
}

// inForm escapes all but the placeholders, which Fill must still find.
func inForm(text string) string { return EscapeAround(placeholder, text, inQuery) }
