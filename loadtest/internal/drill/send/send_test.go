package send

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/secret"
	"headroom/services/labkit/harness/freeport"
)

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 2*time.Millisecond)
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func testSender(t *testing.T, login []file.Step, requests ...file.Request) *Sender {
	s := New(t.Context(), &file.Drill{Login: login, Secrets: new(secret.Set)}, requests, Options{Transport: NewTransport(nil), Clock: record.StartClock(), Deadline: time.Minute})
	t.Cleanup(s.Wait)
	return s
}

func get(url string) file.Request {
	return file.Request{Step: file.Step{Method: http.MethodGet, URL: url}}
}

func once(t *testing.T, s *Sender, request int) record.Exchange {
	index := s.One(request)
	eventually(t, func() bool { return s.Exchange(index).Done() })
	return s.Exchange(index)
}

func TestARequestIsSentAsTheFileSaysWithFreshValuesAndNoCookieOfAnother(t *testing.T) {
	var seen []string
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		seen = append(seen, fmt.Sprint(r.Method, " ", r.Host, r.RequestURI, " ", r.Header.Get("Key"), " ", string(body), r.Cookies()))
		w.Header().Set("Set-Cookie", "session=1; Path=/")
		http.Redirect(w, r, "/elsewhere", http.StatusSeeOther)
	})
	s := testSender(t, nil, file.Request{Values: map[string][]string{"sku": {`a "b"`, "c&d"}}, Step: file.Step{
		Method: http.MethodPut, URL: url + "/{{sku}}?q={{sku}}", Body: `{"sku":"{{sku}}","phone":{{digits:10}},"key":"{{fresh}}","own":"{{name}}"}`,
		Headers: map[string]string{"Key": file.Fresh, "Content-Type": "application/json", "Host": "shop.test"}, Expect: []int{303},
	}})
	for range 2 {
		assert.True(t, once(t, s, 0).Succeeded())
	}
	require.Len(t, seen, 2)
	form := regexp.MustCompile(`^PUT shop.test/(\S+) ([0-9a-f-]{36}) {"sku":"(.*)","phone":([1-9]\d{9}),"key":"(.*)","own":"{{name}}"}\[]$`)
	first, second := form.FindStringSubmatch(seen[0]), form.FindStringSubmatch(seen[1])
	require.True(t, first != nil && second != nil, seen)
	assert.Equal(t, []string{"a%20%22b%22?q=a%20%22b%22", `a \"b\"`, first[2]}, []string{first[1], first[3], first[5]})
	assert.Equal(t, "c&d?q=c%26d", second[1])
	assert.True(t, first[2] != second[2] && first[4] != second[4])
}

func TestALoginIsKeptAndMadeAgainAfterA401(t *testing.T) {
	var logins, valid atomic.Int64
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		token := fmt.Sprint("token-", valid.Load())
		switch cookie, _ := r.Cookie("session"); {
		case r.URL.Path == "/login":
			valid.Store(logins.Add(1))
			http.SetCookie(w, &http.Cookie{Name: "session", Value: "in-a-cookie", Secure: true})
			fmt.Fprintf(w, `{"data": {"token": "token-%d"}}`, valid.Load())
		case cookie == nil || r.Header.Get("Authorization") != token:
			http.Error(w, fmt.Sprint("no ", r.Header.Get("Authorization"), " ", cookie), http.StatusUnauthorized)
		case r.URL.Path == "/form":
			w.Header().Set("Flow", "7")
			http.SetCookie(w, &http.Cookie{Name: "csrf", Value: "c"})
			fmt.Fprint(w, `<html><input name="csrf" value="a&#43;b">`)
		default:
			assert.Equal(t, "f=7&c=c&p=a%2Bb", r.URL.RawQuery)
			assert.Len(t, r.Cookies(), 2)
		}
	})
	buy, form := get(url+"/buy?f={{flow}}&c={{c}}&p={{p}}"), get(url+"/form").Step
	buy.Headers = map[string]string{"Authorization": "{{token}}"}
	form.Headers, form.Save = buy.Headers, []file.Save{{Name: "flow", Header: "flow"}, {Name: "c", Cookie: "csrf"}, {Name: "p", Pattern: regexp.MustCompile(`value="(.*?)"`)}}
	buy.Before = []file.Step{form}
	s := testSender(t, []file.Step{{Method: http.MethodPost, URL: url + "/login", Save: []file.Save{{Name: "token", JSON: "data.token"}}}}, buy)
	_, ok := s.LogIn()
	require.True(t, ok)
	assert.True(t, once(t, s, 0).Succeeded())

	valid.Store(0)
	assert.Equal(t, record.Expired, once(t, s, 0).Failure)
	assert.Equal(t, "no [hidden] session=[hidden]", s.FirstFailure(0).Body)
	eventually(t, func() bool { return once(t, s, 0).Succeeded() })
	assert.EqualValues(t, 2, logins.Load())
}

func TestAValueThatIsMissingShowsThePathsAndNoneOfTheValues(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"auth": {"jwt": "hunter2"}, "roles": [{"id": 1}, {"id": 2}]}`)
	})
	failed, ok := testSender(t, []file.Step{{Method: http.MethodPost, URL: url, Save: []file.Save{{Name: "token", JSON: "token"}}}}).LogIn()
	assert.False(t, ok)
	assert.Equal(t, "JSON with auth.jwt, roles.0.id", failed.Body)
}

func TestEachFailureIsToldApartAndNothingIsSentTwice(t *testing.T) {
	var drops atomic.Int64
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/drop":
			drops.Add(1)
			panic(http.ErrAbortHandler)
		case "/quota":
			w.Header().Set("RateLimit", `"default";r=0;t=30`)
			w.WriteHeader(http.StatusTooManyRequests)
		case "/full":
			w.Header().Set("X-RateLimit-Remaining", "7")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	unused, err := freeport.Reserve(1)
	require.NoError(t, err)
	defer unused.Release()
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	lacking := get(url)
	lacking.Contains = "paid"

	s := testSender(t, nil, lacking, get(url+"/drop"), get(url+"/quota"), get(url+"/full"), get("http://"+freeport.Addr(unused.Ports[0])), get(untrusted.URL))
	for request, want := range []record.Failure{record.Lacks, record.Broken, record.OverQuota, record.Unexpected, record.Refused, record.BadCertificate} {
		assert.Equal(t, want, once(t, s, request).Failure, request)
	}
	assert.EqualValues(t, 1, drops.Load(), "though its connection had been used before")
}

type silence struct{}

func (silence) RoundTrip(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestTheLoadKeepsItsRateWhileNothingIsAnsweredAndSaysWhenItCannot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(t.Context(), &file.Drill{Secrets: new(secret.Set)}, []file.Request{get("http://localhost/")}, Options{Transport: silence{}, Clock: record.StartClock(), Deadline: time.Minute})
		t.Cleanup(s.Wait)
		s.Steady([]float64{500})
		time.Sleep(10*time.Second - time.Millisecond)
		log, stalls := s.Log()
		assert.Len(t, log, 5000)
		assert.Empty(t, stalls)

		time.Sleep(10 * time.Second)
		log, stalls = s.Log()
		assert.Len(t, log, maxUnanswered)
		assert.Equal(t, []record.Span{{From: 16 * time.Second, To: 20 * time.Second}}, stalls)
	})
}

func TestAFailureShowsNoSecretThatAnAnswerGave(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/form":
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: "hunter2%3Acookie"})
			w.WriteHeader(http.StatusCreated)
			fmt.Fprint(w, `{"next": "huntertwo"}`)
		case "/page":
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, "<!DOCTYPE html><style>p {}</style><input value=hunter2><p>CSRF &amp; \x1b[2Jmore</p>")
		default:
			http.Error(w, `no hunter2:cookie for huntertwo, take {"refresh_token": "hunter2"}`, http.StatusForbidden)
		}
	})
	form := file.Step{Method: http.MethodGet, URL: url + "/form", Save: []file.Save{{Name: "next", JSON: "next"}}}
	buy, otherStatus := get(url), get(url)
	buy.Before = []file.Step{form}
	form.Expect = []int{http.StatusOK}
	otherStatus.Before = []file.Step{form}
	s := testSender(t, nil, buy, otherStatus, get(url+"/page"))
	for request, want := range []string{`no [hidden] for [hidden], take {"refresh_token": "[hidden]"}`, "JSON with next", "CSRF & [2Jmore"} {
		once(t, s, request)
		assert.Equal(t, want, s.FirstFailure(request).Body)
	}
	assert.Equal(t, "GET /flows/[hidden]", s.secrets.Hide("GET /flows/huntertwo"))
}
