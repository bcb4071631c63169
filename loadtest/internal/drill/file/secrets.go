package file

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"strings"

	"headroom/loadtest/internal/drill/secret"
)

// keep takes the long stretches of a text that has placeholders, since the whole is never sent.
func (r *reader) keep(secrets ...string) {
	for _, text := range secrets {
		parts := strings.Split(r.blank(text, "\x00"), "\x00")
		for _, part := range parts {
			if len(parts) == 1 || len(part) >= tokenLength {
				r.Secrets.Add(part)
			}
		}
	}
}

// keepLogin also keeps the form in which HTTP sends it. A user with no password is usually a token.
func (r *reader) keepLogin(user, password string) {
	if password != "" || len(user) >= tokenLength {
		r.keep(password, base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
	}
	if password == "" && len(user) >= tokenLength {
		r.keep(user)
	}
}

// A value of this length may be a token, whatever it is called.
const tokenLength = 16

var (
	plainHeader = regexp.MustCompile(`^(?:Accept.*|Content-Type|User-Agent|Cache-Control)$`)
	formField   = regexp.MustCompile(`(?:^|&)([\w.-]+)=([^&\s]*)`)
	cookieValue = regexp.MustCompile(`[\w.-]+=([^&;\s]*)`)
)

func (r *reader) keepQuery(query string) {
	for pair := range strings.SplitSeq(query, "&") {
		if name, text, _ := strings.Cut(pair, "="); secret.IsCredential(name) || len(text) >= tokenLength {
			r.keep(text, unescaped(text), unescaped(strings.ReplaceAll(text, "+", " ")))
		}
	}
}

// keepHeader also keeps what a service could repeat alone: the token after "Bearer", a cookie, or Basic's password.
func (r *reader) keepHeader(name, text string) {
	if !secret.IsCredential(name) && (len(text) < tokenLength || plainHeader.MatchString(name)) {
		return
	}
	scheme, token, _ := strings.Cut(text, " ")
	r.keep(text, token)
	if login, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "Basic") {
		user, password, _ := strings.Cut(string(login), ":")
		r.keepLogin(user, password)
	}
	for _, match := range cookieValue.FindAllStringSubmatch(text, -1) {
		r.keep(strings.Trim(match[1], `"=`), unescaped(match[1]))
	}
}

func (r *reader) keepField(name, text string) {
	if secret.IsCredential(name) {
		r.keep(text)
	}
}

// keepFields keeps the credentials in a body, each as JSON or a form would be read.
func (r *reader) keepFields(body string) {
	for _, match := range formField.FindAllStringSubmatch(body, -1) { // its value may have a quote that nobody escaped
		r.keepField(match[1], match[2])
	}
	for _, field := range secret.Credentials(body) {
		text := body[field.From:field.To]
		fromJSON := text
		_ = json.Unmarshal([]byte(`"`+text+`"`), &fromJSON) // if it is not JSON, it stays as it is
		r.keep(text, fromJSON, unescaped(text), unescaped(strings.ReplaceAll(text, "+", " ")))
	}
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
