package curl

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/drill/file"
)

// sent converts commands, and reads the file back with <NAME"> for each variable. Every secret here has hunter2 in it.
func sent(t *testing.T, commands string) (*Draft, []file.Request) {
	t.Helper()
	draft, err := Convert("c", strings.NewReader(commands), ".")
	require.NoError(t, err, commands)
	assert.NotContains(t, fmt.Sprint(draft), "hunter2", commands)
	unused := map[string]bool{}
	for _, v := range draft.Variables {
		unused[v.Name] = true
	}
	d, err := file.Parse("d.yaml", draft.Text, file.Options{Getenv: func(name string) string {
		assert.Contains(t, unused, name, "the user is told of every variable")
		if unused[name] = false; strings.HasSuffix(name, "URL") {
			return "http://localhost"
		}
		return "<" + strings.TrimPrefix(name, "DRILL_") + `">`
	}})
	require.NoError(t, err, draft.Text)
	assert.NotContains(t, fmt.Sprint(unused), "true")
	return draft, d.Requests
}

func oneLine(r file.Request) string {
	return strings.TrimSpace(fmt.Sprint(r.Method, " ", strings.TrimPrefix(r.URL, "http://localhost"), " ", fmt.Sprint(r.Headers)[3:], " ", r.Body))
}

// The samples came from the developer tools of Chromium 156.
func TestChromesTwoFormsGiveTheSameRequests(t *testing.T) {
	for form, accents := range map[string]string{"bash": "é😀", "cmd": "   "} {
		text, err := os.ReadFile("testdata/chromium-" + form + ".txt")
		require.NoError(t, err)
		for _, saved := range []string{string(text), "\ufeff" + strings.ReplaceAll(string(text), "\n", " \r\n")} {
			draft, requests := sent(t, saved)
			assert.Equal(t, []string{"orders", "put-orders", "login", "upload"}, draft.Requests)
			assert.Equal(t, `POST :8080/api/orders?ids[]=1&q=a%20b&api_key=%3CAPI_KEY%22%3E `+
				`[Authorization:Bearer <TOKEN"> Content-Type:application/json Cookie:<COOKIE"> Idempotency-Key:{{fresh}}] `+
				`{"note":"it's 100%! \"`+accents+`\" a\\b ^ & | <x> $HOME ${X} `+"`id`"+`\n","n":1.5,"password":"<PASSWORD\">"}`, oneLine(requests[0]))
			assert.Equal(t, "PUT :8080/api/orders/7 [Content-Type:text/plain] line 1\nline \"2\"\\", oneLine(requests[1]))
			assert.Equal(t, "user%5Bname%5D=a%20b&user%5Bpassword%5D=%3CUSER_PASSWORD%22%3E&tag=1&tag=2", requests[2].Body)
			assert.Contains(t, requests[3].Body, "name=\"a\"\r\n\r\nb c\r\n")
			assert.Contains(t, requests[3].Body, "name=\"_csrf\"\r\n\r\n<CSRF\">\r\n")
			assert.Equal(t, form == "cmd", strings.Contains(fmt.Sprint(draft.Notes), "not ASCII"))
			assert.Contains(t, fmt.Sprint(draft.Notes), "login looks like a login")
		}
	}
}

func TestACommandIsCarriedOverAsItsWriterMeantIt(t *testing.T) {
	const firefox, asJSON, asForm = "User-Agent: Mozilla/5.0 Gecko/20100101 Firefox/140.0", "[Content-Type:application/json] ", "[Content-Type:" + file.PlainForm + "] "
	for command, want := range map[string]string{
		// Firefox
		`curl 'http://localhost/a?b[]=1^&c=2' --globoff --compressed -X POST -H '` + firefox + `' -H 'Content-Type: application/json' -H 'TE: trailers' ` +
			`--data-raw $'["\xe9\u20ac\ud83d\ude00\041\\\\xe9"]'`: `POST /a?b[]=1&c=2 ` + asJSON + `["é€😀!\\xe9"]`,
		"curl.exe ^\"http://localhost/a?b=1&c=^%^20^\" ^\n  -X POST ^\n  -H ^\"Content-Type: application/json^\" ^\n  --data-raw ^\"{\\\"a\\\":\\\"\\$5\\\"}^\"": `POST /a?b=1&c=%20 ` + asJSON + `{"a":"$5"}`,
		`curl "http://localhost/a?c="%"20" -H "Content-Type: application/json" --data-raw "{""a"":""""}"`:                                                        `POST /a?c=%20 ` + asJSON + `{"a":""}`,
		// Postman
		"curl --location --request PATCH '{{baseUrl}}/a/{{$guid}}' \\\n--header 'X-Api-Key: {{apiKey}}' \\\n--data ''":                     `PATCH /a/{{fresh}} [X-Api-Key:<API_KEY">]`,
		"curl --location 'localhost/a' \\\n--header 'Content-Type: application/json' \\\n--data '{\n    \"a\": \"it'\\''s\"\n}'":           "POST /a " + asJSON + "{\n    \"a\": \"it's\"\n}",
		"curl --location \"localhost/a\" ^\n--header \"Content-Type: application/json\" ^\n--data \"{\n \\\"a\\\": \\\"2^3 & 4\\\"\n}\"":   "POST /a " + asJSON + "{\n \"a\": \"2^3 & 4\"\n}",
		"curl --location 'localhost/a' --data-urlencode 'a=b&c d' --data-urlencode 'client_secret=hunter2' --data-urlencode 'e={{$guid}}'": "POST /a " + asForm + "a=b%26c%20d&client_secret=%3CCLIENT_SECRET%22%3E&e={{fresh}}",
		// Typed
		"# Buy\n$ curl -sSXPUT \\ \n\u00a0\u00a0-H\u00a0\"Authorization: Bearer $MINE\" \"${URL}/a\" | jq .": `PUT /a [Authorization:Bearer <MINE">]`,
		`curl -G localhost/a?b=1 -d c=2 --data-urlencode 'd=e f'`:                                            "GET /a?b=1&c=2&d=e+f []",
		`curl -I localhost -H 'Origin: http://localhost:3000' -H 'Host: shop.test' -H 'X-None;'`:             "HEAD  [Host:shop.test Origin:http://localhost:3000]",
		`curl localhost -d '{"a":"b=c"}'`:                                                                    "POST  " + asForm + `{"a":"b=c"}`,
		`curl localhost -u 'ann@a.example:hunter2'`:                                                          "GET http://ann%40a.example:%3CPASSWORD%22%3E@localhost []",
		`curl http://hunter2@localhost`:                                                                      "GET http://%3CUSER%22%3E:@localhost []",
	} {
		_, requests := sent(t, command)
		assert.Equal(t, want, oneLine(requests[0]), command)
	}
	_, requests := sent(t, `curl localhost --form 'a="b \"c\""'`)
	assert.Contains(t, requests[0].Body, "name=\"a\"\r\n\r\nb \"c\"\r\n")
}

func TestASecretIsTakenOutWhereverItStands(t *testing.T) {
	draft, requests := sent(t, `
curl localhost/a/hunter2-twice -H 'X-Token: hunter2-twice' -H 'X-Shop: hunter2-with-no-telling-name' -e 'http://localhost/?t=hunter2'
curl 'localhost/b;jsessionid=hunter2a/eyJhunter2hunter2.hunter2hunter2.x?t=hunter2-with-no-name-at-all#hunter2' -H 'X-Token: hunter2b'
curl localhost/c --json '{"query": "mutation { login(password: \"hunter2c\") }", "a": [{"pwd": "hunter2d"}], "author": "Ann", "max_tokens": 4096}'
curl localhost/d -H 'Content-Type: text/xml' -d '<a><x:Password t="1">hunter2e</x:Password><pin>hunter2f</pin></a>'
curl localhost/e --json '{"password": 987654, "data": "sk_live_hunter2A9xQ7LmZ3pR8vT1wK"}'`)
	assert.NotContains(t, draft.Text, "987654")
	assert.Contains(t, requests[2].Body, `"author":"Ann","max_tokens":4096`)
	assert.Contains(t, draft.Variables, Variable{"DRILL_PWD", "pwd in the body (line 4)"})
	assert.NotEqual(t, requests[0].Headers["X-Token"], requests[1].Headers["X-Token"])
}

func TestWhatTheUserMustStillDoIsSaid(t *testing.T) {
	draft, err := Convert("c", strings.NewReader(`curl -X OPTIONS https://shop.example/health -H 'Access-Control-Request-Method: POST'
curl -k https://shop.example/health --data-binary @order.json && curl localhost:9100/7`), filepath.Join("sub", "folder"))
	require.NoError(t, err)
	assert.Equal(t, []string{"post-health", "request"}, draft.Requests)
	assert.Regexp(t, "OPTIONS.*SSL_CERT_FILE.*--allow-host shop.example", fmt.Sprint(draft.Notes))
	assert.Contains(t, draft.Text, "body_file: '../../order.json'")
	assert.Contains(t, draft.Text, "listen: 127.0.0.1:9101")
}

func TestWhatCannotBeCarriedOverNamesItsLineAndNoSecret(t *testing.T) {
	for commands, want := range map[string]string{
		"":                                "1: there is no curl command",
		"curl localhost\n-H 'A: hunter2'": "2: this is not a curl command",
		"TOKEN=hunter2 curl localhost":    "1: this is not a curl command",
		"curl localhost -H 'A: hunter2":   "1: .*each quote is closed",
		"curl ^\"localhost^\" ^\n -H ^\"A: hunter2":        "1: .*not closed",
		"curl localhost \\\n -u \"$(echo hunter2)\"":       "2: .*nothing is run",
		"curl localhost -u ${A:-hunter2}":                  "1: .*nothing is run",
		"curl localhost/?a=1&key=hunter2":                  "1: .*single quotes",
		"curl localhost `\n -u hunter2":                    "1: .*PowerShell",
		"curl localhost -d “hunter2”":                      "1: .*curled",
		"curl localhost -H A: hunter2":                     "1: this command has 2 URLs",
		"curl localhost --proxy=a:hunter2@localhost":       "1: .*option --proxy;",
		"curl localhost -sEhunter2":                        "1: .*option -E;",
		"curl localhost -H":                                "1: --header has no value",
		"curl localhost -b hunter2.txt":                    "1: --cookie names a file",
		"curl localhost -F a=@hunter2.png":                 "1: --form uploads a file",
		"curl localhost -d @-":                             "1: --data .*file name",
		"curl localhost -d a -F b=c":                       "1: .*more than one kind",
		`curl localhost -d $'hunter2\x00b'`:                "1: .*not text",
		"curl ws://localhost":                              "1: .*http://",
		"curl http://a:hunter2/@localhost":                 "1: .*password escaped",
		"\ncurl localhost -X TRACE":                        `2: .*unknown method "TRACE"`,
		"curl localhost -d " + strings.Repeat("a", 33<<10): "1: .*32 KiB",
		strings.Repeat("curl localhost\n", 21):             "21: .*at most 20 requests",
		strings.Repeat("#", maxSize+1):                     " larger than the limit of 256 KiB",
	} {
		_, err := Convert("c", strings.NewReader(commands), ".")
		if assert.Error(t, err, want) {
			assert.Regexp(t, "^c:"+want, err.Error())
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func FuzzCommandsGiveAValidFileOrAnErrorWithALine(f *testing.F) {
	f.Add("curl 'localhost/a?key=b' -u a:b -H \"C: $D\" \\\n --data-raw $'{\"pwd\":\"\\u0021\"}' ;\ncurl localhost -F 'a=\"b\"'")
	f.Add("curl ^\"localhost^\" ^\n -d ^\"a=^%^20^&b=^\\^\"^\" &\ncurl \"localhost\"")
	f.Fuzz(func(t *testing.T, commands string) {
		draft, err := convert(commands, ".")
		if err != nil {
			require.Regexp(t, `^\d+: `, err.Error())
			return
		}
		d, err := file.Parse("d.yaml", draft.Text, file.Options{Getenv: func(string) string { return "localhost" }})
		if err != nil { // what only the user can supply
			require.Regexp(t, "not loopback|body_file|must be a URL", err.Error(), draft.Text)
			return
		}
		require.Len(t, d.Requests, len(draft.Requests))
	})
}

func FuzzABodyArrivesAsItWasCopied(f *testing.F) {
	f.Add("a: 'b'\r\n\t\"c\" \\ $${d} #\u00a0")
	f.Fuzz(func(t *testing.T, body string) {
		quoted := strings.NewReplacer(`\`, `\\`, "'", `\'`, "\n", `\n`, "\r", `\r`, "\u00a0", `\u00a0`).Replace(body)
		draft, err := convert("curl localhost -H 'Content-Type: text/plain' --data-raw $'"+quoted+"'", ".")
		if err == nil && len(draft.Variables) == 0 && !strings.Contains(draft.Text, file.Fresh) {
			d, err := file.Parse("d.yaml", draft.Text, file.Options{})
			require.NoError(t, err)
			require.Equal(t, body, d.Requests[0].Body)
		}
	})
}
