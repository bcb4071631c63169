package curl

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"headroom/loadtest/internal/drill/file"
)

type pair struct{ name, value string }

// A request is what one command sends. Its texts may hold variables.
type request struct {
	line   int
	method string
	// The URL is scheme, user, host, path and query, in that order. Only the user is not escaped.
	scheme, user, host, path, query string
	headers, form                   []pair
	body, bodyFile                  string
}

func newRequest(line int, o *options) (*request, error) {
	if len(o.urls) != 1 {
		return nil, fmt.Errorf("this command has %d URLs, and needs one; put the URL, and each value that has a space, in plain quotes", len(o.urls))
	}
	if bodies := min(1, len(o.data)) + min(1, len(o.parts)) + min(1, len(o.bodyFile)); bodies > 1 || o.get && bodies > min(1, len(o.data)) {
		return nil, errors.New("this command has data of more than one kind; give it all as --data, as --form, or in one file")
	}
	r := &request{line: line, method: o.chosenMethod(), bodyFile: o.bodyFile}
	if err := errors.Join(r.readURL(o), r.readHeaders(o.headers)); err != nil {
		return nil, err
	}
	if o.json {
		r.byDefault("Content-Type", "application/json")
		r.byDefault("Accept", "application/json")
	}
	return r, r.readBody(o)
}

var (
	urlParts   = regexp.MustCompile(`(?s)^(?:(\w+)://)?(?:([^/?#]*)@)?([^/?#]+)([^?#]*)(?:\?([^#]*))?`)
	globEscape = regexp.MustCompile(`\\([\[\]{}])`)
)

func (r *request) readURL(o *options) error {
	address := o.urls[0]
	if !o.globOff {
		address = globEscape.ReplaceAllString(address, "$1")
	}
	parts := urlParts.FindStringSubmatch(strings.ReplaceAll(strings.TrimSpace(address), " ", "%20"))
	if parts == nil || !slices.Contains([]string{"", "http", "https"}, strings.ToLower(parts[1])) {
		return errors.New("the URL must start with http:// or https://")
	}
	r.scheme, r.user, r.host, r.path, r.query = strings.ToLower(parts[1])+"://", unescaped(parts[2]), parts[3], parts[4], parts[5]
	if parts[1] == "" {
		if r.scheme = "http://"; r.user == "" && strings.HasPrefix(r.host, variableStart) {
			r.scheme = "" // the variable has it
		}
	}
	if o.user != "" {
		r.user = o.user
	}
	if o.get && o.data != nil {
		r.query = strings.TrimPrefix(r.query+"&"+strings.Join(o.data, "&"), "&")
	}
	return nil
}

// noise matches the headers that a browser or Postman adds to any request. Origin stays, since CSRF checks read it.
var noise = regexp.MustCompile(`(?i)^(?:sec-.*|accept-(?:encoding|language)|connection|keep-alive|content-length|transfer-encoding|expect|te|alt-used|` +
	`cache-control|pragma|priority|dnt|referer|upgrade-insecure-requests|if-none-match|if-modified-since|postman-token|x-client-data|` +
	`traceparent|tracestate|baggage|sentry-trace|newrelic|b3|x-b3-.*|x-datadog-.*|:.*|)$`)

func (r *request) readHeaders(lines []string) error {
	for _, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		name, value = http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.TrimSpace(value)
		switch earlier := r.header(name); {
		case !ok && !strings.HasSuffix(name, ";"):
			return errors.New("write each header as 'Name: value'; a file of headers is not read")
		case name == "Upgrade" && strings.EqualFold(value, "websocket"):
			return errors.New("this request opens a WebSocket, which the drill cannot send; take it out")
		case value == "" || noise.MatchString(name):
		case name == "Accept" && value == "*/*", name == "Host" && value == r.host:
		case name == "User-Agent" && (strings.HasPrefix(value, "Mozilla/") || strings.HasPrefix(value, "Postman")):
		case earlier == nil:
			r.headers = append(r.headers, pair{name, value})
		case name == "Cookie":
			*earlier += "; " + value
		case *earlier != value:
			*earlier += ", " + value
		}
	}
	return nil
}

func (r *request) header(name string) *string {
	if i := slices.IndexFunc(r.headers, func(h pair) bool { return h.name == name }); i >= 0 {
		return &r.headers[i].value
	}
	return nil
}

func (r *request) byDefault(name, value string) *string {
	if r.header(name) == nil {
		r.headers = append(r.headers, pair{name, value})
	}
	return r.header(name)
}

func (r *request) readBody(o *options) (err error) {
	if r.body = strings.Join(o.data, "&"); !o.hasBody() || r.body+r.bodyFile == "" && o.parts == nil {
		r.body = ""
		return nil
	}
	kind := r.byDefault("Content-Type", file.PlainForm) // as curl does
	switch media, parameters, _ := mime.ParseMediaType(*kind); {
	case o.parts != nil:
		for _, part := range o.parts {
			name, value, _ := strings.Cut(part, "=")
			r.form = append(r.form, pair{name, value})
		}
		*kind = file.MultipartForm
	case r.bodyFile != "":
	case media == file.MultipartForm:
		r.form, err = multipartFields(r.body, parameters["boundary"])
		*kind = file.MultipartForm
	case media == file.PlainForm:
		r.form = formFields(r.body)
	}
	if r.form != nil {
		r.body = ""
		r.headers = slices.DeleteFunc(r.headers, func(h pair) bool { return h == pair{"Content-Type", file.PlainForm} })
	}
	return err
}

var formName = regexp.MustCompile(`^[^\s{"]+$`)

// formFields is nil for a body that is no form, whatever its Content-Type says.
func formFields(body string) (fields []pair) {
	for field := range strings.SplitSeq(body, "&") {
		rawName, rawValue, ok := strings.Cut(field, "=")
		name, nameErr := url.QueryUnescape(rawName)
		value, valueErr := url.QueryUnescape(rawValue)
		if !ok || nameErr != nil || valueErr != nil || !formName.MatchString(rawName) || !isText(name+value) {
			return nil
		}
		fields = append(fields, pair{name, value})
	}
	return fields
}

func multipartFields(body, boundary string) (fields []pair, _ error) {
	for parts := multipart.NewReader(strings.NewReader(body), boundary); ; {
		part, err := parts.NextRawPart()
		var value []byte
		if err == nil {
			value, err = io.ReadAll(part)
		}
		switch {
		case err == io.EOF: //nolint:errorlint // a body that ends too early wraps it
			return fields, nil
		case err != nil:
			return nil, errors.New("the multipart body does not fit the boundary in its Content-Type; check that the whole command was copied")
		case part.FileName() != "":
			return nil, fmt.Errorf("this request %w", errUpload)
		}
		fields = append(fields, pair{part.FormName(), string(value)})
	}
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
