package secret

import (
	"encoding/json"
	"html"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASecretIsHiddenHoweverItIsEscaped(t *testing.T) {
	const secret = `pä ss/w"<o>&r'd\+!x`
	inJSON, _ := json.Marshal(secret)
	d := new(Set).With(secret)
	for _, form := range []string{
		secret, url.QueryEscape(secret), url.PathEscape(secret), strings.ToLower(url.QueryEscape(secret)), url.QueryEscape(url.PathEscape(secret)),
		url.User(secret).String(), html.EscapeString(secret), strings.ReplaceAll(secret, "'", "''"),
		strings.Trim(string(inJSON), `"`), strings.Trim(strconv.QuoteToASCII(secret), `"`), strings.Trim(strconv.Quote(strconv.Quote(secret)), `"\`),
	} {
		assert.Equal(t, "x[hidden]y", d.Hide("x"+form+"y"), form)
	}
}

func TestAShortSecretLeavesFiguresAndWordsWhole(t *testing.T) {
	d := new(Set).With("10", "8080", "a", "pass", "", "first-half", "half-second")
	for text, want := range map[string]string{
		"10 of 10 sessions, 2.10 s, 8080 ms, a call passed": "10 of 10 sessions, 2.10 s, 8080 ms, a call passed",
		"dial tcp 127.0.0.1:8080: refused":                  "dial tcp 127.0.0.1:[hidden]: refused",
		"postgres://app:a@localhost/?n=10&m=100":            "postgres://app:[hidden]@localhost/?n=[hidden]&m=100",
		"the token pass is wrong: Bearer%20pass":            "the token [hidden] is wrong: Bearer%20[hidden]",
		"first-half-second":                                 "[hidden]",
	} {
		assert.Equal(t, want, d.Hide(text))
	}
}
