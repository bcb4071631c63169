package file

import (
	"encoding/base64"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"headroom/loadtest/internal/yamlfile"
)

var (
	variable     = regexp.MustCompile(`\$\$\{|\$\{(\w+)\}|\$\{`)
	almostFresh  = regexp.MustCompile(`(?i)\{\{\s*fresh\s*\}\}`)
	beforeLogin  = regexp.MustCompile(`://[^/?@]*$`)
	restOfLogin  = regexp.MustCompile(`^[^/?@]*@`)
	inQueryValue = regexp.MustCompile(`\?.*=[^&]*$`)
)

// An escaper makes a variable's value fit between two texts.
type escaper func(before, value, after string) string

func asIs(_, value, _ string) string { return value }

// inURL escapes a password or a query's value. Anywhere else a variable may be the URL itself, or a part of its path.
func inURL(before, value, after string) string {
	if beforeLogin.MatchString(before) && restOfLogin.MatchString(after) || inQueryValue.MatchString(before) {
		return inQuery(value)
	}
	return value
}

// expand replaces each ${NAME} in text, which is that of n, and each $${ with ${.
func (r *reader) expand(n *yamlfile.Value, text string, escape escaper) string {
	if slices.ContainsFunc(almostFresh.FindAllString(text, -1), func(found string) bool { return found != Fresh }) {
		n.Fail("write %s exactly so, in lower case and with no spaces", Fresh)
	}
	expanded, done := "", 0
	for _, at := range variable.FindAllStringSubmatchIndex(text, -1) {
		expanded += text[done:at[0]]
		done = at[1]
		switch match := text[at[0]:at[1]]; match {
		case "$${":
			expanded += "${"
		case "${":
			n.Fail("a variable is written ${NAME}, with no default; for the characters ${ themselves, write $${")
		default:
			expanded += escape(expanded, r.environment(n, text[at[2]:at[3]]), text[done:])
		}
		if len(expanded) > maxBodySize {
			break
		}
	}
	if expanded += text[done:]; len(expanded) > maxBodySize {
		n.Fail("%s is larger than the limit of %d KiB", n.Key, maxBodySize>>10)
		return ""
	}
	return expanded
}

// environment takes an empty variable for a mistake, because that is what CI gives for a secret that it lacks.
func (r *reader) environment(n *yamlfile.Value, name string) string {
	text := os.Getenv(name)
	switch {
	case text == "":
		n.Fail("the environment variable %s is not set, or is empty; set it, or write $${%s} for that text itself", name, name)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, yamlfile.IsControl):
		n.Fail("the environment variable %s is not plain UTF-8 text", name)
	case len(text) <= maxBodySize:
		r.keep(text)
	}
	return text
}

func refuseFresh(n *yamlfile.Value, text string) {
	if strings.Contains(text, Fresh) {
		n.Fail("%s works only in the url, headers and body of a request", Fresh)
	}
}

func (r *reader) keep(secrets ...string) {
	for _, secret := range secrets {
		if !placeholder.MatchString(secret) {
			r.Secrets.Add(secret)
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
	credentialName = regexp.MustCompile(`(?i)auth|token|key|secret|pass|pwd|cookie|session|sig|credential|jwt`)
	plainHeader    = regexp.MustCompile(`^(?:Accept.*|Content-Type|User-Agent|Cache-Control)$`)
	namedValue     = regexp.MustCompile(`"([^"]+)"\s*:\s*"((?:[^"\\]|\\.)*)"|([\w.-]+)=([^&;\s]*)`)
)

func (r *reader) keepQuery(query string) {
	for pair := range strings.SplitSeq(query, "&") {
		if name, text, _ := strings.Cut(pair, "="); credentialName.MatchString(name) || len(text) >= tokenLength {
			r.keep(text, unescaped(text), unescaped(strings.ReplaceAll(text, "+", " ")))
		}
	}
}

// keepHeader also keeps what a service could repeat alone: the token after "Bearer", a cookie, or Basic's password.
func (r *reader) keepHeader(name, text string) {
	if !credentialName.MatchString(name) && (len(text) < tokenLength || plainHeader.MatchString(name)) {
		return
	}
	scheme, token, _ := strings.Cut(text, " ")
	r.keep(text, token)
	if login, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "Basic") {
		user, password, _ := strings.Cut(string(login), ":")
		r.keepLogin(user, password)
	}
	for _, match := range namedValue.FindAllStringSubmatch(text, -1) {
		r.keep(strings.Trim(match[4], `"=`))
	}
}

// keepFields keeps the credentials in a body of JSON or a form.
func (r *reader) keepFields(body string) {
	for _, match := range namedValue.FindAllStringSubmatch(body, -1) {
		if credentialName.MatchString(match[1] + match[3]) {
			r.keep(match[2], unescaped(match[4]))
		}
	}
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
