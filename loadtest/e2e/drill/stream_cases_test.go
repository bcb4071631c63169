package drill

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

var fastAPIStreams = python("uvicorn shop_streams:app --no-access-log --port=")

func nodeStreams(t *testing.T, port int) []string {
	return []string{node(t, port)[0], absolute("testdata/node/streams.js")}
}

// A streamShop passes on what its dependency answers. Each has a pool of 10, a limit of 20, and a timeout of 1 s for each read.
type streamShop struct {
	run func(t *testing.T, port int) []string
	set string
	// send is as in shop, and is "chat=30 last=5" unless it is set.
	send string
	// piece is one event or line of the answer. It is a server-sent event unless it is set.
	piece string
	// upstreamTakes, if set, puts a model that takes so long in place of a reply.
	upstreamTakes time.Duration
}

const (
	piecesInAnswer = 10
	event, ndjson  = "data: {\"text\": \"word\"}\n\n", "{\"text\": \"word\"}\n"

	slowAnswers = "answers that are sent slowly"
)

func (s streamShop) start(t *testing.T) subject {
	s.piece = cmp.Or(s.piece, event)
	answer := fmt.Sprintf("reply: {body: %q}", strings.Repeat(s.piece, piecesInAnswer))
	if s.upstreamTakes > 0 {
		model := httptest.NewServer(s)
		t.Cleanup(model.Close)
		answer = "upstream: " + model.URL
	}
	started := shop{run: s.run, set: s.set, send: cmp.Or(s.send, "chat=30 last=5")}.start(t)
	started.file = strings.NewReplacer(`reply: {status: 200, body: "{}"}`, answer, "    method: POST\n", "    method: POST\n    contains: done\n").Replace(started.file)
	return started
}

func (s streamShop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for range piecesInAnswer {
		_, _ = io.WriteString(w, s.piece) // a caller that has left ends the context
		_ = http.NewResponseController(w).Flush()
		select {
		case <-r.Context().Done():
			return
		case <-time.After(s.upstreamTakes / piecesInAnswer):
		}
	}
}

var streams = []drillCase{
	{"fastapi_stream_sound", streamShop{run: fastAPIStreams}, want{holds: everyCheck, limit: 20, timeout: sec, says: "stalled half way, it hung up", never: slowAnswers}},
	{"fastapi_stream_in_transaction", streamShop{run: fastAPIStreams, set: "in_transaction"}, want{finds: "call_in_transaction", has: "connection_held", says: "stalled half way.*UPDATE orders"}},
	{"fastapi_stream_no_timeout", streamShop{run: fastAPIStreams, set: "timeout_ends_at_headers", send: "chat=8 last=5"}, want{finds: "no_timeout", says: "timeout ends at the headers"}},
	{"fastapi_stream_leaks_permit", streamShop{run: fastAPIStreams, set: "leaks_permit"}, want{finds: "no_recovery", says: `\d+ clients (had )?hung up half way`}},

	{"node_stream_sound", streamShop{run: nodeStreams, piece: ndjson}, want{holds: everyCheck, limit: 20, timeout: sec, never: slowAnswers}},
	{"node_stream_ignores_body", streamShop{run: nodeStreams, set: "ignores_body"}, want{holds: everyCheck, limit: 20, timeout: sec, never: slowAnswers}},
	{"node_stream_in_transaction", streamShop{run: nodeStreams, set: "in_transaction"}, want{finds: "call_in_transaction", has: "connection_held", says: "10 sessions idle in transaction"}},
	{"node_stream_holds_connection", streamShop{run: nodeStreams, set: "holds_connection"}, want{finds: "connection_held", says: "sends the rest slowly"}},
	{"node_stream_no_timeout", streamShop{run: nodeStreams, set: "timeout_ends_at_headers"}, want{finds: "no_timeout", says: "timeout ends at the headers", live: true}},
	{"node_stream_no_limit", streamShop{run: nodeStreams, set: "limit_ends_at_headers"}, want{finds: "no_limit", says: "limit ends at the headers"}},
	{"node_stream_leaks_permit", streamShop{run: nodeStreams, set: "leaks_permit"}, want{finds: "no_recovery", says: `\d+ clients (had )?hung up half way`}},

	{"node_stream_upstream_sound", streamShop{run: nodeStreams, send: "chat last=5", upstreamTakes: 2 * sec}, want{holds: "call_in_transaction no_timeout", slow: true, never: slowAnswers}},
	{"fastapi_stream_upstream_in_transaction", streamShop{run: fastAPIStreams, set: "in_transaction", send: "chat=2 last=5", upstreamTakes: 2 * sec}, want{finds: "call_in_transaction", has: "connection_held"}},
}
