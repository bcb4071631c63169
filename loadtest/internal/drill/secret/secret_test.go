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

func TestAPassingSecretIsHiddenUntilManyMoreHaveCome(t *testing.T) {
	s := new(Set)
	s.AddPassing("flowname", "/orders/a-long-random-part", "7")
	const route = "GET /orders/flowname/a-long-random-part/7"
	for i := range 2 * remembered {
		if i == remembered {
			assert.Equal(t, "GET /orders/[hidden]/[hidden]/7", s.Hide(route))
		}
		s.AddPassing("value" + strconv.Itoa(i))
	}
	assert.Equal(t, route, s.Hide(route))
}

func TestWhatIsLikelyASecretIsHiddenAndAMessageIsNot(t *testing.T) {
	for _, text := range []string{
		`{"data": {"accessToken": "hunter2"}}`, `{"a": "{\"password\": \"hunter2\"}"}`, "/back?code=1&session_id=hunter2", `{'api_key': 'hunter2'}`,
		`<input type="hidden" name="_csrf" value="hunter2">`, `<w:Password type="text">hunter2</w:Password>`, "name=\"pw\"\r\n\r\nhunter2\r\n",
		"/bot/hunter2AbCdEfGhIjKlMnOpQrSt/send", "bad eyJhunter2hunter2.eyJhunter2.x",
	} {
		assert.NotContains(t, HideLikely(text), "hunter2")
	}
	for _, text := range []string{
		`{"password": "must be at least 8 characters", "key": "required", "author": "ann7"}`, "Invalid token: expired", "<token></token> 12345",
		"org.springframework.web.bind.MethodArgumentNotValidException", "no order 0b8c3a52-7f1e-4c1d-9a6b-2d5e8f4a1c3e",
	} {
		assert.Equal(t, text, HideLikely(text))
	}
}

func FuzzNoSecretIsLeftInAText(f *testing.F) {
	f.Add(`{"token": "a", \"pw\": \"b\"} <pin>1</pin>`, "pä ss/word")
	f.Fuzz(func(t *testing.T, around, secret string) {
		HideLikely(around) // it must not panic
		if secret = "secret-" + strings.ToValidUTF8(secret, "") + "."; !strings.Contains(around, "secret-") {
			assert.NotContains(t, new(Set).With(secret).Hide(around+secret+around), secret)
		}
	})
}
