package tools

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
)

func TestEachToolIsListedAndDoesItsWork(t *testing.T) {
	r := start(t)
	var names []string
	for tool, err := range r.session.Tools(t.Context(), nil) {
		require.NoError(t, err)
		names = append(names, tool.Name)
	}
	assert.ElementsMatch(t, []string{"database_lookup", "file_scan", "crm_lookup"}, names)

	assert.JSONEq(t, `{"id":7,"name":"valve 7","on_hand":49}`, r.call("database_lookup", object{"id": 7}))
	assert.JSONEq(t, `{"id":7,"name":"Ada","tier":"gold"}`, r.call("crm_lookup", object{"id": 7}))
	assert.JSONEq(t, `{"files":4,"skipped":0,"truncated":false,"matches":[{"file":"logs/payment.log","line":3,"text":"09:30:15 ERROR the queue is full"}]}`,
		r.call("file_scan", object{"text": "queue is full"}))

	assert.Equal(t, "there is no part 1001", r.call("database_lookup", object{"id": 1001}))
	assert.Equal(t, "there is no customer 8", r.call("crm_lookup", object{"id": 8}))
	assert.Equal(t, "crm is shedding load; try again in 7 seconds", r.call("crm_lookup", object{"id": 429}))
	assert.Equal(t, "text must not be empty", r.call("file_scan", object{"text": ""}))
	assert.Contains(t, r.call("database_lookup", object{"id": "seven"}), "integer")
}

func TestAScanStaysInItsFolderAndItsBounds(t *testing.T) {
	outside := t.TempDir()
	folder, private := filepath.Join(outside, "my files"), filepath.Join(outside, "private.txt")
	require.NoError(t, os.Mkdir(folder, 0o700))
	require.NoError(t, os.WriteFile(private, []byte("private"), 0o600))
	require.NoError(t, os.Symlink(private, filepath.Join(folder, "link")))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "many"), []byte(strings.Repeat("hit\n", 101)), 0o600))
	r := start(t, "TOOLS_FILES_PATH="+folder)

	for path, want := range map[string]string{
		"../private.txt": "leaves the sample folder", "many/../..": "leaves the sample folder", private: "leaves the sample folder",
		"link": "escapes", "missing": "no such file", ".": `"matches":[]`,
	} {
		assert.Contains(t, r.call("file_scan", object{"path": path, "text": "private"}), want, path)
	}
	many := r.call("file_scan", object{"text": "hit"})
	assert.Equal(t, 100, strings.Count(many, `"hit"`))
	assert.Contains(t, many, `"truncated":true`)
}

func TestALookupCanNeitherWriteNorOutstayItsDeadline(t *testing.T) {
	r := start(t, "TOOLS_POOL_STATEMENT_TIMEOUT=10m")
	conn, err := pgx.Connect(t.Context(), r.database)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), `DROP TABLE sample_parts;
		CREATE VIEW sample_parts AS SELECT 1::bigint AS id, current_setting('transaction_read_only') AS name, 0 AS on_hand`)
	require.NoError(t, err)
	assert.Contains(t, r.call("database_lookup", object{"id": 1}), `"name":"on"`)

	_, err = conn.Exec(t.Context(), `BEGIN; LOCK sample_parts`)
	require.NoError(t, err)
	r.set("database_lookup.deadline", "200ms")
	assert.Equal(t, "database_lookup did not finish before its deadline", r.call("database_lookup", object{"id": 1}))
}

func TestSlowStorageEndsAScanAtWhicheverDeadlineIsFirst(t *testing.T) {
	r := start(t, "TOOLS_FAULT_STORAGE_LATENCY=100ms")
	status, _ := r.post(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"file_scan","arguments":{"text":"x"}}}`,
		http.Header{"Request-Timeout-Ms": {"50"}})
	assert.Equal(t, http.StatusGatewayTimeout, status)

	r.set("file_scan.deadline", "200ms")
	assert.Equal(t, "file_scan did not finish before its deadline", r.call("file_scan", object{"text": "x"}))
}

func TestARevokedTokenIsReplacedOnce(t *testing.T) {
	r := start(t)
	for _, mode := range []string{"single_flight", "in_lock"} {
		r.set("crm.token_refresh", mode)
		r.call("crm_lookup", object{"id": 7})
		revoked := r.latestToken.Add(1)
		for range 3 {
			assert.Contains(t, r.call("crm_lookup", object{"id": 7}), "Ada", mode)
		}
		assert.Equal(t, revoked+1, r.latestToken.Load(), mode)
	}
}

func TestASpanSaysWhatWasCalledAndHowItWent(t *testing.T) {
	r, spans := start(t), tracetest.NewInMemoryExporter()
	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSyncer(spans), sdktrace.WithSampler(sdktrace.AlwaysSample())))
	for id, status := range map[int]int{7: 200, 8: 404, 500: 500} {
		spans.Reset()
		r.call("crm_lookup", object{"id": id})
		got := object{}
		for _, span := range spans.GetSpans() {
			for _, a := range span.Attributes {
				if span.Name == "tool crm_lookup" {
					got[string(a.Key)] = a.Value.AsInterface()
				}
			}
		}
		assert.Equal(t, "crm_lookup", got["tool.name"])
		assert.GreaterOrEqual(t, got["tool.request_size"], int64(len(`{"id":7}`)))
		assert.Contains(t, got, "bulkhead.wait_ms")
		assert.EqualValues(t, status, got["downstream.status_code"])
	}
}

func TestTheEndpointRefusesOtherSitesAndLargeBodies(t *testing.T) {
	r := start(t)
	const list = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	status, answer := r.post(list, nil)
	assert.Equal(t, http.StatusOK, status)
	assert.True(t, strings.HasPrefix(answer, `{"jsonrpc"`), "plain JSON, with no handshake")

	status, _ = r.post(list, http.Header{"Origin": {"https://other.example"}})
	assert.Equal(t, http.StatusForbidden, status)
	status, _ = r.post(list+strings.Repeat(" ", 16<<10), nil)
	assert.Equal(t, http.StatusRequestEntityTooLarge, status)
}

func TestTheSettingNamesTheAllowedHosts(t *testing.T) {
	r := start(t, "TOOLS_ALLOWED_HOSTS=localhost,tools")
	for host, want := range map[string]int{"tools:8082": http.StatusOK, "other.example": http.StatusForbidden} {
		status, answer := r.post(`{"jsonrpc":"2.0","id":1,"method":"ping"}`, http.Header{"Host": {host}})
		assert.Equal(t, want, status, answer)
	}
}
