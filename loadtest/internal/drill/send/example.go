package send

import (
	"html"
	"net/http"
	"regexp"
	"strings"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/secret"
)

// Example is a failure, with no secret in it.
type Example struct {
	// Method and URL are those of the step that failed, as the file has them.
	Method, URL string
	Status      int
	Failure     record.Failure
	// Detail is an error, or what the answer has or lacks.
	Detail, Body string
}

var markup = regexp.MustCompile(`(?is)<style.*?(?:</style>|$)|<script.*?(?:</script>|$)|<[^>]*>?`)

func (s *Sender) example(got outcome) Example {
	const shown, searched = 300, 64 << 10
	secrets := s.secrets.With(got.secrets...)
	excerpt := func(text string) string { return secrets.Excerpt(secret.HideLikely(secrets.Hide(text)), shown) }
	e := Example{Method: got.step.Method, URL: got.step.URL, Status: got.status, Failure: got.failure, Detail: excerpt(got.detail)}
	switch body := got.body[:min(len(got.body), searched)]; {
	case len(got.step.Save) > 0 && got.status < http.StatusBadRequest:
		// The answer may well hold the value, which is not yet known as a secret.
		e.Body = excerpt(outline(got.body))
	case strings.HasPrefix(http.DetectContentType(body), "text/html"):
		e.Body = excerpt(html.UnescapeString(markup.ReplaceAllString(secrets.Hide(string(body)), " ")))
	default:
		e.Body = excerpt(string(body))
	}
	return e
}
