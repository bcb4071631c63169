package file

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sampleDrill = `schema: 1
name: shop
database: postgres://app@127.0.0.1/shop # optional
health: http://127.0.0.1:8080/health
dependencies:
  - {name: payment, listen: "127.0.0.1:9100", reply: {status: 200, body: "{}"}}   # or upstream: URL
requests:
  - {name: buy, method: POST, url: "http://127.0.0.1:8080/buy", rate: 40}         # also headers, body
  - {name: last, url: "http://127.0.0.1:8080/last", rate: 10}
`

// withRequest adds a third request, whose other keys start at line 14.
func withRequest(url, keys string) string {
	return sampleDrill + "  - name: third\n    method: put\n    rate: 1\n    url: " + url + "\n    " + strings.ReplaceAll(keys, "\n", "\n    ") + "\n"
}

func thirdRequest(t *testing.T, url, keys string) Request {
	t.Helper()
	d, err := Parse("d.yaml", withRequest(url, keys), Options{})
	require.NoError(t, err, keys)
	return d.Requests[2]
}

func TestADrillFileIsReadWithItsDefaultsHoweverItWasSaved(t *testing.T) {
	for _, text := range []string{
		sampleDrill, "\ufeff" + strings.ReplaceAll(sampleDrill, "\n", "\r\n"), strings.ReplaceAll(sampleDrill, " ", "\u00a0"),
		strings.NewReplacer(`"{}"`, "{}", `"`, "").Replace(sampleDrill),
	} {
		file := filepath.Join(t.TempDir(), "my drill.yaml")
		require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
		d, err := Open(file, Options{})
		require.NoError(t, err)
		assert.Equal(t, "shop app@127.0.0.1/shop http://127.0.0.1:8080/health", fmt.Sprintf("%s %s@%s/%s %s", d.Name, d.Database.User, d.Database.Host, d.Database.Database, d.Health))
		assert.Equal(t, []Dependency{{
			Name: "payment", Listen: "127.0.0.1:9100", TimeoutWithin: 10 * time.Second, LimitWithin: 50,
			Reply: &Reply{Status: 200, Body: "{}", Headers: map[string]string{"Content-Type": "application/json"}},
		}}, d.Dependencies)
		assert.Equal(t, []Request{
			{Name: "buy", Rate: 40, Step: Step{Method: "POST", URL: "http://127.0.0.1:8080/buy", Headers: map[string]string{}}},
			{Name: "last", Rate: 10, Step: Step{Method: "GET", URL: "http://127.0.0.1:8080/last", Headers: map[string]string{}}},
		}, d.Requests)
	}
}

func TestTheStarterIsValidWithAndWithoutItsComments(t *testing.T) {
	_, err := Parse("d.yaml", Starter, Options{})
	require.NoError(t, err)

	t.Setenv("DB_PASSWORD", "p@ss/word")
	t.Setenv("SHOP_PASSWORD", "abc")
	text := regexp.MustCompile(`# (database:|upstream:|Authorization:|login:|accept:|  )`).ReplaceAllString(Starter, "$1")
	d, err := Parse("d.yaml", strings.Replace(text, "reply: ", "# ", 1), twoCauses)
	require.NoError(t, err)
	assert.Equal(t, "p@ss/word", d.Database.Password)
	assert.Equal(t, []int{1, 1}, []int{len(d.Login), len(d.Accept)})
	assert.Equal(t, "http://127.0.0.1:8083", d.Dependencies[0].Upstream)
	assert.Equal(t, map[string]string{"Authorization": "Bearer {{token}}", "Content-Type": "application/json", "Idempotency-Key": Fresh}, d.Requests[0].Headers)
}

func TestTheExamplesOnTheReferencePageAreValid(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/drill-file.md")
	require.NoError(t, err)
	block := func(kind string) string {
		return regexp.MustCompile("(?s)```" + kind + "\n(.*?)\n```").FindStringSubmatch(string(page))[1]
	}
	o := Options{Causes: twoCauses.Causes, Getenv: func(string) string { return "set" }}
	_, err = Parse("d.yaml", block("yaml"), o)
	assert.NoError(t, err)
	for address := range strings.SplitSeq(block("text"), "\n") {
		_, err = Parse("d.yaml", withAddress("database", address), o)
		assert.NoError(t, err, address)
	}
}

func TestABodyIsSentAsItIsWritten(t *testing.T) {
	t.Setenv("WORD", `a "b" ${WORD}`)
	for _, c := range []struct{ keys, body, contentType string }{
		{`body: '{"a":  "b   c"} '`, `{"a":  "b   c"} `, "application/json"},
		{`body: "a\t b\r\n\u00a0"`, "a\t b\r\n\u00a0", ""},
		{"body: |\n  [1,  \n\n   \t{{fresh}}]", "[1,  \n\n \t{{fresh}}]\n", "application/json"},
		{"body: |-\n  a  # b\n  c", "a  # b\nc", ""},
		{"body: a=1  2", "a=1  2", ""},
		{"body: 007", "007", ""},
		{`body: ""`, "", ""},
		{`body: "$5 $$ $${WORD} ${WORD}"`, `$5 $$ ${WORD} a "b" ${WORD}`, ""},
		{"body: '{}'\nheaders: {content-type: text/plain}", "{}", "text/plain"},
		{"body: {a:b, c:1, at: 12:30}", `{"a":"b","c":1,"at":"12:30"}`, "application/json"},
		{"body: {}", "{}", "application/json"},
		{`body: {"z":1.10,"a":{"b":[true,null,"1",1e3]},"c":"<${WORD}>"}`, `{"z":1.10,"a":{"b":[true,null,"1",1e3]},"c":"<a \"b\" ${WORD}>"}`, "application/json"},
		{"body:\n  id: 12345678901234567890123\n  key: \"{{fresh}}\"\n  note: two  words", `{"id":12345678901234567890123,"key":"{{fresh}}","note":"two  words"}`, "application/json"},
	} {
		request := thirdRequest(t, "http://localhost/", c.keys)
		assert.Equal(t, c.body, request.Body, c.keys)
		assert.Equal(t, c.contentType, request.Headers["Content-Type"], c.keys)
	}
	assert.Equal(t, map[string]string{"X-A": "b  \tc", "X-B": "010"}, thirdRequest(t, "http://localhost/", `headers: {x-a: "b  \tc", X-B: 010}`).Headers)
}

func TestAVariableIsEscapedOnlyAsAPasswordOrAQueryValue(t *testing.T) {
	t.Setenv("BASE", "http://localhost:8080/api")
	t.Setenv("KEY", "a&b c@/")
	assert.Equal(t, "http://localhost:8080/api/{{fresh}}?k=a%26b%20c%40%2F", thirdRequest(t, "${BASE}/{{fresh}}?k=${KEY}", "").URL)
	assert.Equal(t, "http://u:a%26b%20c%40%2F@localhost", thirdRequest(t, "http://u:${KEY}@localhost", "").URL)
}

func TestEveryKindOfCredentialIsASecret(t *testing.T) {
	t.Setenv("DATABASE", "postgres://app:in%2Ddatabase@localhost/shop?sslpassword=for-the-key")
	t.Setenv("NOTE", "from-environment")
	text := withRequest("http://me:in-url@localhost/?page=second&api_key=in-query&x=under-any-name-if-long", `headers:
  Authorization: Bearer in-header
  Proxy-Authorization: Basic dTppbi1iYXNpYw==
  Cookie: theme=dark; id=in-cookie
  Accept: application/problem+json
body: '{"note": "${NOTE}", "password": "in-body", "sku": "shown"}'`)
	d, err := Parse("d.yaml", strings.Replace(text, "postgres://app@127.0.0.1/shop", "${DATABASE}", 1), Options{})
	require.NoError(t, err)
	for secret := range strings.FieldsSeq("in-database for-the-key from-environment in-url bWU6aW4tdXJs in-query under-any-name-if-long in-header in-basic in-cookie in-body") {
		assert.Equal(t, "not [hidden].", d.Secrets.Hide("not "+secret+"."))
	}
	assert.Equal(t, "second shown application/problem+json", d.Secrets.Hide("second shown application/problem+json"))
}

func TestAMistakeInADrillNamesItsLineAndNoSecret(t *testing.T) {
	t.Setenv("EMPTY", "")
	t.Setenv("LINES", "hunter2\nhunter2")
	t.Setenv("ELSEWHERE", "http://hunter2.example")
	t.Setenv("LARGE", strings.Repeat("x", maxBodySize/2+1))
	const url = "http://localhost/"
	changed := func(from, to string) string { return strings.Replace(sampleDrill, from, to, 1) }
	for text, want := range map[string]string{
		changed("health:", "helth:"):                                                     `:4: unknown key "helth"; did you mean "health"`,
		changed("rate: 40", "rate: 251"):                                                 ":8: rate must be a number from 0.1 to 250",
		changed("name: last", "name: buy"):                                               `:9: the name "buy" is already in use`,
		changed("name: last", "name: health"):                                            ":9: .*kept for the health route",
		changed("method: POST", "body: a"):                                               ":8: .*needs a method",
		changed("POST", "PSOT"):                                                          `:8: .*did you mean "POST"`,
		changed(`, reply: {status: 200, body: "{}"}`, ""):                                ":6: .*either reply",
		changed(`"{}"`, `"{{fresh}}"`):                                                   ":6: .*only in the url, headers and body of a request",
		changed(`"http://127.0.0.1:8080/buy"`, "${BASE}/a"):                              ":8: .*quote text",
		changed(`"http://127.0.0.1:8080/buy"`, "a/{{fresh}}"):                            ":8: .*quote text",
		changed(`url: "http://127.0.0.1:8080/buy"`, "url: http://u:a,hunter2@localhost"): ":8: .*quote a value that has a comma",
		strings.NewReplacer("40}", "250}", "10}", "250}").Replace(withRequest(url, "")):  ":10: .*501 a second; the limit is 500",
		sampleDrill + "timeout_within: 61s":                                              ":10: timeout_within must be from 1s to 1m0s",
		withRequest(url, "headers:\n  Key: {{fresh}}"):                                   ":15: .*quote text",
		withRequest(url, `body: {"a": {{fresh}}}`):                                       ":14: .*quote text",
		withRequest(url, `body: "{{ fresh }}"`):                                          ":14: .*exactly so",
		withRequest(url, "body: ${NOT_SET_ANYWHERE}"):                                    ":14: .*NOT_SET_ANYWHERE is not set",
		withRequest(url, "body: ${EMPTY}"):                                               ":14: .*EMPTY is not set, or is empty",
		withRequest(url, "body: ${A:-hunter2}"):                                          ":14: .*with no default",
		withRequest(url, "body: ${LARGE}${LARGE}"):                                       ":14: body is larger than the limit of 32 KiB",
		withRequest(url, "body: {zip: 007}"):                                             ":14: zip .*quote it",
		withRequest(url, "body: {hunter2}"):                                              ":14: a key in this body has no value",
		withRequest(url, "headers:\n  A: ${LINES}"):                                      ":15: .*on one line",
		withRequest(url, "headers:\n  A: !hunter2"):                                      ":15: .*quote text",
		withRequest(url, "headers: {Authorization Bearer hunter2}"):                      ":14: write each header as",
		withRequest(url, "headers: {a: b, A: c}"):                                        `:14: "A" is given twice`,
		withRequest(url, "headers: {Content-Length: 1}"):                                 ":14: leave Content-Length out",
		withRequest("http://u:hunter2/@localhost", ""):                                   ":13: url must be a URL",
		withRequest("localhost:8080/?key=hunter2", ""):                                   ":13: url must be a URL",
		withRequest("${ELSEWHERE}", ""):                                                  ":13: url has a host that is not loopback",
		changed("postgres://app@", "postgres://app:hunter2@x@"):                          ":3: database must be a PostgreSQL URL",
		changed("postgres://app@", "jdbc:mysql://app:hunter2@"):                          ":3: database must be a PostgreSQL URL",
		changed("postgres://app@", "jdbc:postgresql://"):                                 `:3: .*add \?user=`,
	} {
		_, err := Parse("d.yaml", text, Options{})
		if assert.Error(t, err, want) {
			assert.Regexp(t, `^d\.yaml`+want, err.Error())
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func FuzzAFileIsADrillOrAnErrorWithALine(f *testing.F) {
	f.Add(Starter)
	f.Add(withRequest("http://u:p@[::1]/?key=$${A}", "body: {a: [1, {b: c}]}"))
	f.Add(loginDrill)
	f.Add("x-a: &a {form: {a: ['{{v}}', b]}, values: {v: [1]}}\n" + withRequest("http://localhost?{{digits:3}}", "<<: *a"))
	f.Add(withAddress("database", "host=localhost password=${PW}"))
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse("d.yaml", text, Options{Causes: twoCauses.Causes, Getenv: func(string) string { return "hunter2" }})
		if err != nil {
			require.Regexp(t, `^d\.yaml:\d+: `, err.Error())
			require.True(t, strings.Contains(text, "hunter2") || !strings.Contains(err.Error(), "hunter2"), err)
			return
		}
		require.NotEmpty(t, d.Requests)
		require.NotEmpty(t, d.Dependencies)
		steps := d.Login
		for _, r := range d.Requests {
			steps = append(append(steps, r.Before...), r.Step)
		}
		for _, step := range steps {
			u, err := url.Parse(filledWith(step, "@shop.example/#?").URL)
			require.NoError(t, err)
			require.True(t, IsLoopback(plainHost(u.Hostname())), "no value can change the host")
		}
	})
}
