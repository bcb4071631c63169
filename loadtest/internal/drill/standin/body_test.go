package standin

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/drill/record"
)

func pacedBy(t *testing.T, body *SlowBody, kind string, source io.Reader) (io.Reader, *spell) {
	s := &spell{Behaviour: Behaviour{Body: body}, over: make(chan struct{})}
	return s.treat(record.Call{}).pace(t.Context(), http.Header{"Content-Type": {kind}}, io.NopCloser(source)), s
}

// piecesOf returns what each read gave, and when. The last time is that of the end.
func piecesOf(body io.Reader) (pieces []string, at []time.Duration) {
	began, buffer := time.Now(), make([]byte, 1<<20)
	for {
		n, err := body.Read(buffer)
		if at = append(at, time.Since(began)); err != nil {
			return pieces, at
		}
		pieces = append(pieces, string(buffer[:n]))
	}
}

var bodies = []struct{ name, kind, first, rest string }{
	{"events", "", "data: a\n\n", "data: b\n\ndata: c\n\ndata: [DONE]\n"},
	{"named events after a comment", "", ": hello\r\n\r\nevent: word\r\ndata: a\r\ndata: b\r\n\r\n", "event: end\r\ndata: c\r\n\r\n"},
	{"one event", "", "data: a\n\n", ""},
	{"lines", "", "{\"a\":1}\n", "{\"b\":2}\n{\"c\":3}\n"},
	{"one line of NDJSON", "application/x-ndjson", "{\"a\":1}\n", ""},
	{"one line of JSON", "application/json", `{"`, "paid\":\"maybe\"}\n"},
	{"the shortest JSON", "", "{", "}"},
	{"more than is read ahead", "", "data: a\n\n", strings.Repeat("data: "+strings.Repeat("b", readAhead)+"\n\n", 3)},
}

func TestASlowBodyBeginsWholeAtOnceAndComesUnchangedWithShortGaps(t *testing.T) {
	for _, c := range bodies {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				body, _ := pacedBy(t, &SlowBody{Length: 2 * time.Second, Gap: time.Second}, c.kind, iotest.HalfReader(strings.NewReader(c.first+c.rest)))
				pieces, at := piecesOf(body)
				assert.Equal(t, c.first, pieces[0])
				assert.Equal(t, c.first+c.rest, strings.Join(pieces, ""))
				assert.Zero(t, at[0])
				for i := 1; i < len(at); i++ {
					assert.LessOrEqual(t, at[i]-at[i-1], time.Second)
				}
				assert.InDelta(t, 1.5, at[len(at)-1].Seconds(), 0.5)
			})
		})
	}
}

func TestAStalledBodyEndsOnlyWhenTheBehaviourDoes(t *testing.T) {
	for _, c := range bodies {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				stalls := 0
				body, s := pacedBy(t, &SlowBody{Length: time.Second, Gap: time.Second, Stall: func() { stalls++ }}, c.kind, strings.NewReader(c.first+c.rest))
				time.AfterFunc(time.Hour, func() { close(s.over) })
				pieces, at := piecesOf(body)
				assert.Equal(t, 1, stalls)
				assert.Equal(t, c.first+c.rest, strings.Join(pieces, ""))
				assert.Equal(t, time.Hour, at[len(at)-1])
				assert.Equal(t, c.rest != "", at[len(at)-2] == time.Hour, "the last piece is held back")
			})
		})
	}
}

func TestAnUpstreamsFirstEventIsPassedOnBeforeItsNextAndTheCallLastsToItsEnd(t *testing.T) {
	goOn := make(chan struct{})
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "data: a\n\n")
		assert.NoError(t, http.NewResponseController(w).Flush())
		select {
		case <-goOn:
			_, _ = io.WriteString(w, "data: b\n\n")
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(model.Close)
	s, stalled := testStandIn(t.Context(), t, model.URL), make(chan struct{})
	s.Set(Behaviour{Body: &SlowBody{Stall: func() { close(stalled) }}})
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+s.address, http.NoBody)
	response, err := model.Client().Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body := bufio.NewReader(response.Body)
	first, err := body.ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, "data: a\n", first)

	close(goOn)
	<-stalled
	assert.Equal(t, 1, s.inFlight())
	s.Set(Behaviour{})
	rest, err := io.ReadAll(body)
	require.NoError(t, err)
	assert.Equal(t, "\ndata: b\n\n", string(rest))
	assert.Equal(t, record.Answered, s.Calls(0)[0].End)
}
