package standin

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/secret"
	"headroom/loadtest/internal/stats"
)

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 2*time.Millisecond)
}

// listening is a stand-in on a port.
type listening struct {
	*StandIn
	address string
}

func (s listening) inFlight() int {
	return stats.Count(s.Calls(0), func(c record.Call) bool { return c.End == record.InFlight })
}

func testStandIn(ctx context.Context, t *testing.T, upstream string) listening {
	dependency := file.Dependency{Name: "payment", Listen: "127.0.0.1:0", Upstream: upstream}
	if upstream == "" {
		dependency.Reply = &file.Reply{Status: http.StatusCreated, Body: `{"paid":true}`, Headers: map[string]string{"X-Charge": "7"}}
	}
	ctx, release := context.WithCancel(ctx)
	s, err := New(ctx, dependency, record.StartClock(), new(secret.Set).With("top-secret"), nil)
	require.NoError(t, err)
	address, stop, err := s.Listen()
	require.NoError(t, err)
	t.Cleanup(func() { release(); stop() })
	return listening{s, address}
}

func giving(faults ...record.Fault) Behaviour { return Behaviour{Faults: faults} }

// postTo gives the status of a POST, or 0, once it has ended.
func postTo(ctx context.Context, s listening, transport http.RoundTripper, body string) <-chan int {
	status := make(chan int, 1)
	go func() {
		defer close(status)
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+s.address, strings.NewReader(body))
		if response, err := transport.RoundTrip(request); err == nil {
			response.Body.Close()
			status <- response.StatusCode
		}
	}()
	return status
}

func endsOf(s listening) (ends []record.End) {
	for _, c := range s.Calls(0) {
		ends = append(ends, c.End)
	}
	return ends
}

func cleartextHTTP2() *http.Transport {
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	return transport
}

func TestAStandInGivesItsReply(t *testing.T) {
	s := testStandIn(t.Context(), t, "")
	response, err := http.Get("http://" + s.address + "/any/path")
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Equal(t, http.StatusCreated, response.StatusCode)
	assert.JSONEq(t, `{"paid":true}`, string(body))
	assert.Equal(t, "7", response.Header.Get("X-Charge"))
}

func TestAStandInNoticesACallerWhoHangsUpOnAPost(t *testing.T) {
	for name, transport := range map[string]*http.Transport{"HTTP 1.1": {}, "HTTP 2": cleartextHTTP2()} {
		t.Run(name, func(t *testing.T) {
			s := testStandIn(t.Context(), t, "")
			defer transport.CloseIdleConnections()
			s.Set(giving(record.Hang))
			ctx, hangUp := context.WithCancel(t.Context())
			defer hangUp()
			postTo(ctx, s, transport, strings.Repeat("x", 100_000))
			eventually(t, func() bool { return s.inFlight() == 1 })
			hangUp()
			eventually(t, func() bool { return s.inFlight() == 0 })
			assert.Equal(t, []record.End{record.HungUp}, endsOf(s))
		})
	}
}

func TestEndingTheContextAnswersEveryHeldCall(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s := testStandIn(ctx, t, "")
	s.Set(giving(record.Hang))
	var statuses []<-chan int
	for range 20 {
		statuses = append(statuses, postTo(t.Context(), s, http.DefaultTransport, "{}"))
	}
	eventually(t, func() bool { return s.inFlight() == 20 })
	interrupt()
	for _, status := range statuses {
		assert.Equal(t, http.StatusServiceUnavailable, <-status)
	}
}

func TestOurCeilingsAreLoggedAsOurs(t *testing.T) {
	s := testStandIn(t.Context(), t, "")
	<-postTo(t.Context(), s, http.DefaultTransport, strings.Repeat("x", MaxCallBody+1))
	eventually(t, func() bool { return len(s.Calls(0)) == 1 && s.inFlight() == 0 })
	for range maxHeldCalls {
		s.arrive("GET /", 0)
	}
	assert.Equal(t, http.StatusServiceUnavailable, <-postTo(t.Context(), s, http.DefaultTransport, "{}"))
	ends := endsOf(s)
	assert.Equal(t, record.TooLarge, ends[0])
	assert.Equal(t, record.NoRoom, ends[len(ends)-1])
}

func TestAPortInUseIsNamed(t *testing.T) {
	taken := testStandIn(t.Context(), t, "").address
	s, err := New(t.Context(), file.Dependency{Name: "tax", Listen: taken, Reply: &file.Reply{Status: 200}}, nil, nil, nil)
	require.NoError(t, err)
	_, _, err = s.Listen()
	assert.ErrorContains(t, err, "dependency tax: another program already listens on "+taken)
}

func TestTheUpstreamGetsACallAsItWasMadeButWithNoUpgrade(t *testing.T) {
	seen := make(chan *http.Request, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.Equal(t, "amount=5", string(body))
		seen <- r
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	}))
	defer server.Close()
	s := testStandIn(t.Context(), t, server.URL+"/v1")
	request, err := http.NewRequest(http.MethodPost, "http://"+s.address+"/a%2Fb?x=1;y=2", strings.NewReader("amount=5"))
	require.NoError(t, err)
	request.Header = http.Header{
		"Connection": {"Upgrade, HTTP2-Settings"}, "Upgrade": {"h2c"}, "Http2-Settings": {"AAEAAEAA"}, "Idempotency-Key": {"k"},
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(t, err)
	response.Body.Close()

	assert.Equal(t, http.StatusTemporaryRedirect, response.StatusCode)
	require.Len(t, seen, 1)
	got := <-seen
	assert.Equal(t, "/v1/a%2Fb?x=1;y=2", got.RequestURI)
	assert.Equal(t, "k", got.Header.Get("Idempotency-Key"))
	assert.NotContains(t, got.Header, "Upgrade")
}

func TestAHungOrFailedCallNeverReachesTheUpstream(t *testing.T) {
	var reached atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer server.Close()
	s := testStandIn(t.Context(), t, server.URL)
	post := func() <-chan int { return postTo(t.Context(), s, http.DefaultTransport, "{}") }

	s.Set(giving(record.Status500))
	assert.Equal(t, http.StatusInternalServerError, <-post())
	s.Set(giving(record.Hang))
	held := post()
	eventually(t, func() bool { return s.inFlight() == 1 })
	s.Set(Behaviour{})
	assert.Equal(t, http.StatusServiceUnavailable, <-held)
	assert.Equal(t, http.StatusOK, <-post())
	server.Close()
	assert.Equal(t, http.StatusBadGateway, <-post())

	assert.EqualValues(t, 1, reached.Load())
	assert.Equal(t, []record.End{record.Failed, record.Released, record.Answered, record.UpstreamDown}, endsOf(s))
}

func TestANewBehaviourLetsHeldCallsGo(t *testing.T) {
	s := testStandIn(t.Context(), t, "")
	for _, holding := range []Behaviour{{Delay: time.Hour}, giving(record.Hang)} {
		s.Set(holding)
		status := postTo(t.Context(), s, http.DefaultTransport, "{}")
		eventually(t, func() bool { return s.inFlight() == 1 })
		s.Set(Behaviour{})
		assert.Equal(t, http.StatusCreated, <-status)
	}
}

func TestHeldCallsAreLetGoOneByOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &spell{Behaviour: giving(record.Hang), over: make(chan struct{})}
		ends := make([]time.Time, 50)
		var calls sync.WaitGroup
		for i := range ends {
			held := s.treat(record.Call{})
			calls.Go(func() { held.hold(t.Context()); ends[i] = time.Now() })
		}
		close(s.over)
		calls.Wait()
		distinct, _ := stats.Commonest(stats.Each(ends, time.Time.UnixNano))
		assert.Len(t, distinct, len(ends))
	})
}

func TestABehaviourChoosesItsCallsAndGivesItsFaultsInTurn(t *testing.T) {
	s := testStandIn(t.Context(), t, "")
	post := func(bodies ...string) []int {
		return stats.Each(bodies, func(body string) int { return <-postTo(t.Context(), s, http.DefaultTransport, body) })
	}
	post("old")
	s.Set(Behaviour{OnlyNew: true, Skip: 1, Times: 3, Faults: []record.Fault{record.Status429, record.Drop}})
	assert.Equal(t, []int{201, 201, 429, 201, 0, 429, 201}, post("old", "a", "b", "old", "b", "c", "d"))
	assert.Equal(t, []int{1, 1, 2, 3, 1, 3, 4, 5}, stats.Each(s.Calls(0), func(c record.Call) int { return c.Key }))
	s.Set(Behaviour{Routes: []string{"POST /other"}, Faults: []record.Fault{record.Status500}})
	assert.Equal(t, []int{201}, post("e"))
}

func TestARouteHasNoIDAndNoSecret(t *testing.T) {
	s := testStandIn(t.Context(), t, "")
	for _, path := range []string{"/v1/users/42/cards?key=1", "/hooks/top-secret", "/mail/ann@shop.example", "/fhir/r4/Patient"} {
		response, err := http.Get("http://" + s.address + path)
		require.NoError(t, err)
		response.Body.Close()
	}
	assert.Equal(t, []string{"GET /v1/users/*/cards", "GET /hooks/*", "GET /mail/*", "GET /fhir/r4/Patient"}, stats.Each(s.Calls(0), func(c record.Call) string { return c.Route }))
}

func TestACallToTheBareAddressGoesToTheUpstreamsURLAsItIsWritten(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/verify" {
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	assert.Equal(t, http.StatusOK, <-postTo(t.Context(), testStandIn(t.Context(), t, server.URL+"/api/verify"), http.DefaultTransport, "{}"))

	wrong := testStandIn(t.Context(), t, server.URL+"/api")
	assert.Equal(t, http.StatusNotFound, <-postTo(t.Context(), wrong, http.DefaultTransport, "{}"))
	assert.Contains(t, wrong.Trouble(), "404 to POST /api.")
}
