package load

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/drill/file"
	"headroom/services/labkit/harness/procgroup"
)

func TestRequestsBeyondTheCapAreSkippedAndTheLoadEndsByItself(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close()
	program, _, err := FindK6()
	require.NoError(t, err)
	group, err := procgroup.New()
	require.NoError(t, err)
	defer group.Close()

	var sent, skipped int
	require.NoError(t, Driver{Program: program, Group: group}.Send(t.Context(), Requests{
		Requests: []file.Request{{Method: http.MethodGet, URL: server.URL, Rate: 1000}},
		Deadline: time.Minute, Duration: time.Second, MaxUnanswered: 3,
		OnStart: func(time.Time) {}, OnEnded: func(Ended) {}, OnStall: func(Stall) {},
		OnSent: func(Sent) { sent++ }, OnSkipped: func(time.Time) { skipped++ },
	}))
	assert.Equal(t, 3, sent)
	assert.Positive(t, skipped)
}

func TestK6sOwnLinesKeepNoPartOfARequest(t *testing.T) {
	log := logReader{requests: &requestLog{}}
	require.NoError(t, log.read(strings.NewReader(`Get "http://shop/?key=secret": EOF`+"\ninvalid URL http://shop/secret\nbad value 'secret'")))
	assert.Equal(t, []string{"Get …: EOF", "invalid URL …", "bad value …"}, log.tail)
}

func TestRequestsThatAreTooLargeAreRefused(t *testing.T) {
	_, err := encodePlan(Requests{Requests: []file.Request{{Rate: 1, Body: strings.Repeat("x", largestPlan)}}})
	assert.ErrorContains(t, err, "the most is 675 kB")
}
