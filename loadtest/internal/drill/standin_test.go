package drill

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/drill/file"
)

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 2*time.Millisecond)
}

func testStandIn(ctx context.Context, t *testing.T, upstream string) *standIn {
	dependency := file.Dependency{Name: "payment", Listen: "127.0.0.1:0", Upstream: upstream}
	if upstream == "" {
		dependency.Reply = &file.Reply{Status: http.StatusCreated, Body: `{"paid":true}`, Headers: map[string]string{"X-Charge": "7"}}
	}
	s, err := startStandIn(ctx, dependency)
	require.NoError(t, err)
	t.Cleanup(s.close)
	return s
}

// postTo gives the status of a POST, or 0, once it has ended.
func postTo(ctx context.Context, s *standIn, transport http.RoundTripper, body string) <-chan int {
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

func endsOf(s *standIn) (ends []callEnd) {
	for _, c := range s.calls() {
		ends = append(ends, c.how)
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
			s.set(hung())
			ctx, hangUp := context.WithCancel(t.Context())
			defer hangUp()
			postTo(ctx, s, transport, strings.Repeat("x", 100_000))
			eventually(t, func() bool { return s.inFlight() == 1 })
			hangUp()
			eventually(t, func() bool { return s.inFlight() == 0 })
			assert.Equal(t, []callEnd{callHungUp}, endsOf(s))
		})
	}
}

func TestAChangeOfBehaviourAppliesToHeldCalls(t *testing.T) {
	s := testStandIn(t.Context(), t, "")
	for next, want := range map[behaviour]int{normal(): 201, slow(30 * time.Millisecond): 201, failing(500): 500} {
		s.set(slow(time.Hour))
		status := postTo(t.Context(), s, http.DefaultTransport, "{}")
		eventually(t, func() bool { return s.inFlight() == 1 })
		s.set(next)
		assert.Equal(t, want, <-status)
		last := s.calls()[len(s.calls())-1]
		assert.GreaterOrEqual(t, last.ended.Sub(last.arrived), next.delay)
	}
	assert.ElementsMatch(t, []callEnd{callAnswered, callAnswered, callFailed}, endsOf(s))
}

func TestEndingTheContextAnswersEveryHeldCall(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s := testStandIn(ctx, t, "")
	s.set(hung())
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
	<-postTo(t.Context(), s, http.DefaultTransport, strings.Repeat("x", maxCallBody+1))
	eventually(t, func() bool { return len(s.calls()) == 1 && s.inFlight() == 0 })
	for range maxHeldCalls {
		s.arrive()
	}
	assert.Equal(t, http.StatusServiceUnavailable, <-postTo(t.Context(), s, http.DefaultTransport, "{}"))
	ends := endsOf(s)
	assert.Equal(t, callTooLarge, ends[0])
	assert.Equal(t, callRefused, ends[len(ends)-1])
}

func TestAPortInUseIsNamed(t *testing.T) {
	taken := testStandIn(t.Context(), t, "").address
	_, err := startStandIn(t.Context(), file.Dependency{Name: "tax", Listen: taken, Reply: &file.Reply{Status: 200}})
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

	s.set(failing(http.StatusBadGateway))
	assert.Equal(t, http.StatusBadGateway, <-post())
	s.set(hung())
	held := post()
	eventually(t, func() bool { return s.inFlight() == 1 })
	s.set(normal())
	assert.Equal(t, http.StatusServiceUnavailable, <-held)
	assert.Equal(t, http.StatusOK, <-post())
	server.Close()
	assert.Equal(t, http.StatusBadGateway, <-post())

	assert.EqualValues(t, 1, reached.Load())
	assert.Equal(t, []callEnd{callFailed, callReleased, callAnswered, callUpstreamDown}, endsOf(s))
}
