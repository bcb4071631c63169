package file

import (
	"mime"
	"mime/multipart"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

const loginDrill = `schema: 1
name: shop
dependencies:
  - {name: payment, listen: "127.0.0.1:9100", reply: {status: 200}}
login:          # before the load, and again after a 401; cookies are kept
  - {method: POST, url: "http://localhost/login", body: {user: ann, password: "${PW}"}, save: {token: data.token}}
requests:
  - name: buy
    before: [{url: "http://localhost/flow", headers: {Authorization: "Bearer {{token}}"}, save: {flow: id}}]   # for each request
    method: POST
    url: "http://localhost/buy?flow={{flow}}"
    headers: {Authorization: "Bearer {{token}}"}
    expect: [303]           # default: any 2xx
    contains: "paid"        # optional: a stream or a GraphQL answer fails with a 200
accept:         # known findings: listed, and they do not fail the run
  - {cause: no_limit, dependency: payment, reason: "the vendor's code"}
`

var twoCauses = Options{Causes: []string{"no_limit", "no_timeout"}}

func TestALoginAndTheStepsBeforeARequestAreRead(t *testing.T) {
	t.Setenv("PW", `hunter"2`)
	d, err := Parse("d.yaml", loginDrill, twoCauses)
	require.NoError(t, err)
	assert.Equal(t, []Step{{
		Method: "POST", URL: "http://localhost/login", Headers: map[string]string{"Content-Type": "application/json"},
		Body: `{"user":"ann","password":"hunter\"2"}`, Save: []Save{{Name: "token", JSON: "data.token"}},
	}}, d.Login)
	bearer := map[string]string{"Authorization": "Bearer {{token}}"}
	assert.Equal(t, []Request{{
		Name: "buy", Before: []Step{{Method: "GET", URL: "http://localhost/flow", Headers: bearer, Save: []Save{{Name: "flow", JSON: "id"}}}},
		Step: Step{Method: "POST", URL: "http://localhost/buy?flow={{flow}}", Headers: bearer, Expect: []int{303}, Contains: "paid"},
	}}, d.Requests)
	assert.Equal(t, []Accepted{{"no_limit", "payment", "the vendor's code"}}, d.Accept)
	assert.Equal(t, 90*time.Second, d.RecoverWithin)
	assert.Equal(t, "Bearer {{token}} ann", d.Secrets.Hide("Bearer {{token}} ann"))
}

func TestADependencyCanHaveItsOwnLimits(t *testing.T) {
	d, err := Parse("d.yaml", strings.Replace(sampleDrill, "requests:", `  - {name: model, listen: "127.0.0.1:9101", reply: {}, timeout_within: 1m, limit_within: 4}
limit_within: 7
recover_within: 5s
requests:`, 1), Options{})
	require.NoError(t, err)
	payment, model := d.Dependencies[0], d.Dependencies[1]
	assert.Equal(t, []any{10 * time.Second, 7, time.Minute, 4, 5 * time.Second},
		[]any{payment.TimeoutWithin, payment.LimitWithin, model.TimeoutWithin, model.LimitWithin, d.RecoverWithin})
}

func saveOf(t *testing.T, source string) Save {
	return thirdRequest(t, "http://localhost/", "before:\n  url: http://localhost/\n  save:\n    v: "+source).Before[0].Save[0]
}

func TestAPathToSaveIsReadAsPeopleWriteIt(t *testing.T) {
	const answer = `{"data": {"token": "t"}, "items": [{"id": 7}], "@odata.id": "o", "$id": "d", "a|b#": "p"}`
	for path, want := range map[string]string{
		"data.token": "t", "$.data.token": "t", ".data.token": "t", "$['data'].token": "t", "items[0].id": "7", "items.0.id": "7",
		"$.items[0].id": "7", `$["@odata.id"]`: "o", "$id": "d", "a|b#": "p", "$": answer,
	} {
		assert.Equal(t, want, gjson.Get(answer, saveOf(t, path).JSON).String(), path)
	}
	assert.Equal(t, "0.id", saveOf(t, "$[0].id").JSON)
	assert.Equal(t, Save{Name: "v", Header: "X-Token"}, saveOf(t, "{header: X-Token}"))
	assert.Equal(t, Save{Name: "v", Cookie: "csrf"}, saveOf(t, "{cookie: csrf}"))
	assert.Equal(t, `a  b="(\w{3})"`, saveOf(t, `{pattern: 'a  b="(\w{3})"'}`).Pattern.String())
}

func filledWith(step Step, value string) Step {
	return step.Fill(func(string) (string, bool) { return value, true })
}

func TestASavedLinkIsFollowedOnTheHostThatTheFileNames(t *testing.T) {
	for link, want := range map[string]string{
		"/orders/7?a=b%20c": "/orders/7?a=b%20c", "https://shop.example/a#b": "/a", "//shop.example/a": "/a", "@shop.example": "/@shop.example", "a?b": "/a%3Fb",
	} {
		assert.Equal(t, "http://localhost"+want, filledWith(Step{URL: "http://localhost/{{next}}"}, link).URL)
	}
}

func TestAFormIsEncodedAndItsCredentialsAreSecrets(t *testing.T) {
	const keys = `values: {sku: [A, 007]}
form: {"user[password]": "a+b &c=", tag: [x, y], empty: "", note: "ä {{sku}}/{{digits:3}}"}`
	want := map[string][]string{"user[password]": {"a+b &c="}, "tag": {"x", "y"}, "empty": {""}, "note": {"ä 1&2/1&2"}}
	d, err := Parse("d.yaml", withRequest("http://localhost/", keys), Options{})
	require.NoError(t, err)
	assert.Equal(t, map[string][]string{"sku": {"A", "007"}}, d.Requests[2].Values)
	sent := filledWith(d.Requests[2].Step, "1&2")
	fields, err := url.ParseQuery(sent.Body)
	require.NoError(t, err)
	assert.EqualValues(t, want, fields)
	assert.Equal(t, PlainForm, sent.Headers["Content-Type"])
	assert.Equal(t, "not [hidden]", d.Secrets.Hide("not a+b &c="))

	sent = filledWith(thirdRequest(t, "http://localhost/", keys+"\nheaders: {Content-Type: multipart/form-data}").Step, "1&2")
	_, parameters, err := mime.ParseMediaType(sent.Headers["Content-Type"])
	require.NoError(t, err)
	parts, err := multipart.NewReader(strings.NewReader(sent.Body), parameters["boundary"]).ReadForm(1 << 20)
	require.NoError(t, err)
	assert.Equal(t, want, parts.Value)
}

func TestABodyFileIsFoundBesideTheDrillFileAndFilledOnlyIfItIsText(t *testing.T) {
	t.Setenv("WORD", "word")
	dir := t.TempDir()
	read := func(name, content string) (*Drill, error) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		return Parse(filepath.Join(dir, "d.yaml"), withRequest("http://localhost/", "body_file: "+name), Options{})
	}
	for _, c := range [][4]string{
		{"a.png", "\x89\x00{{fresh}}${A", "\x89\x00{{fresh}}${A", "image/png"},
		{"order", "\ufeff[\"{{fresh}}\",\r\n\"${WORD}\"]", "[\"1\",\r\n\"word\"]", "application/json"},
	} {
		d, err := read(c[0], c[1])
		require.NoError(t, err)
		sent := filledWith(d.Requests[2].Step, "1")
		assert.Equal(t, c[2:], []string{sent.Body, sent.Headers["Content-Type"]})
	}
	_, err := read("large", strings.Repeat("\x00", maxBodyFileSize+1))
	assert.ErrorContains(t, err, ":14: body_file is larger than the limit of 1024 KiB")
	_, err = read("filled", strings.Repeat(" ", maxFilledSize)+Fresh)
	assert.ErrorContains(t, err, "its limit is 128 KiB")
}

func TestBracesAreTextInAFileWithNoSavedOrListedValue(t *testing.T) {
	assert.Equal(t, "Dear {{name}}, {{ a.b }} {{digits}}", thirdRequest(t, "http://localhost/", `body: "Dear {{name}}, {{ a.b }} {{digits}}"`).Body)
	assert.Equal(t, []string{"{{name}}"}, thirdRequest(t, "http://localhost/", "body: Dear {{name}}\nvalues: {name: ['{{name}}']}").Values["name"])
}

func TestAMistakeInAStepNamesItsLine(t *testing.T) {
	t.Setenv("PW", "hunter2")
	for _, c := range [][3]string{
		{"={{flow}}", "={{flw}}", `:11: unknown placeholder {{flw}}; did you mean {{flow}}\?`},
		{"={{flow}}", "={{ flow }}", ":11: .*did you mean {{flow}}"},
		{"/flow", "/{{flow}}", ":9: {{flow}} has no value here"},
		{"user: ann", `user: "{{token}}"`, ":6: {{token}} has no value here"},
		{"accept:", "  - {name: b, url: 'http://localhost/{{flow}}'}\naccept:", ":15: {{flow}} has no value here"},
		{"{status: 200}", `{body: "{{token}}"}`, ":4: {{token}} works only in"},
		{"={{flow}}", "={{digits:19}}", ":11: .*from 1 to 18"},
		{"={{flow}}", "={{digits:0}}", ":11: .*from 1 to 18"},
		{"localhost/buy", "localhost{{flow}}/buy", ":11: .*not before them"},
		{"localhost/buy", "{{flow}}@localhost/buy", ":11: .*not before them"},
		{"http://localhost/buy", "{{flow}}/buy", ":11: .*not before them"},
		{"localhost/login", "shop.example/login", ":6: .*not loopback"},
		{"{flow: id}", "{fresh: id}", ":9: .*another name"},
		{"{flow: id}", "{flow: 'a[*].id'}", ":9: .*no wildcard"},
		{"{flow: id}", "{flow: $..id}", ":9: .*no wildcard"},
		{"{flow: id}", "{flow: {header: A, cookie: b}}", ":9: .*one of"},
		{"{flow: id}", "{flow: {heder: A}}", `:9: .*did you mean "header"`},
		{"{flow: id}", "{flow: {pattern: id}}", ":9: .*one pair"},
		{"{flow: id}", "{flow: {pattern: '(?<=a)(b)'}}", ":9: .*not a regular expression"},
		{"expect: [303]", "save: {a: b}", ":13: .*no use for save"},
		{"expect: [303]", "expect: 2xx", ":13: expect must be a number from 200 to 599"},
		{"expect: [303]", "values: {token: [a]}", ":13: login saves"},
		{"expect: [303]", "values: {flow: [a]}", ":9: .*also in this request's values"},
		{"expect: [303]", "values: {a: []}", ":13: a must have 1 to 1000 items"},
		{"expect: [303]", "values: {a: ['{{fresh}}']}", ":13: .*cannot hold a placeholder"},
		{"expect: [303]", "body_file: missing.json", ":13: .*missing.json: no such file"},
		{"expect: [303]", "body_file: .", ":13: .*not a regular file"},
		{"body: {user", "form: {a: b}, body: {user", ":6: body and form are both given"},
		{"body: {user", "headers: {Content-Type: text/plain}, form: {user", ":6: the Content-Type of a form"},
		{"cause: no_limit", "cause: nolimit", `:16: unknown cause "nolimit"; did you mean "no_limit"`},
		{"dependency: payment", "dependency: pay", `:16: unknown dependency "pay"`},
		{`, reason: "the vendor's code"`, "", `:16: "reason" is missing`},
		{"  - {cause", "  - {cause: no_limit, dependency: payment, reason: a}\n  - {cause", ":17: no_limit is already accepted for payment"},
	} {
		_, err := Parse("d.yaml", strings.Replace(loginDrill, c[0], c[1], 1), twoCauses)
		if assert.Error(t, err, c[1]) {
			assert.Regexp(t, `^d\.yaml`+c[2], err.Error())
		}
	}
}

func TestKeysThatStartWithXHoldAnchors(t *testing.T) {
	d, err := Parse("d.yaml", "x-common: &common\n  method: PUT\n  expect: 204\n"+withRequest("http://localhost/", "<<: *common"), Options{})
	require.NoError(t, err)
	assert.Equal(t, []int{204}, d.Requests[2].Expect)
}
