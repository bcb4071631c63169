package commands

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// makeChat follows "A service that is not a shop" in docs/copy.md, and leaves the program in the working directory.
func makeChat(t *testing.T) {
	page, err := filepath.Abs("../../../docs/copy.md")
	require.NoError(t, err)
	routes := inFile(t, "testdata/chat/routes.go", `(?s)(.+)`)
	require.Contains(t, routes, inFile(t, page, "(?s)```go\n(func addRoutes.+?)```"))

	t.Chdir(t.TempDir())
	output, code := lab(t, "copy", ".", "--module", "example.com/chat", "--name", "chat")
	require.Zero(t, code, output)
	edit := func(file, pattern, replacement string) {
		text := inFile(t, file, `(?s)(.+)`)
		require.Regexp(t, pattern, text)
		require.NoError(t, os.WriteFile(file, []byte(regexp.MustCompile(pattern).ReplaceAllString(text, replacement)), 0o600))
	}
	const main = "cmd/chat/main.go"
	edit("internal/dependencies/dependencies.go", `(?s)(outbound.Table\{\n).+?\n\}`, "${1}"+inFile(t, page, `(\{Name: "model".+)`)+"\n}")
	edit(main, `service\.Port`, "8080")
	edit(main, `(?s)\tshop, err :=.+`, inFile(t, page, "(?s)(addRoutes\\(srv, clients\\).+?)```")+"}\n")
	edit(main, `(?s)\tif err := dbpool.Migrate.+?(\tclients, err :=)`, "$1")
	edit(main, `(?m)^\t(".*/(service|store|dbpool|http)"|(shop|pool) .+|c\.(shop|pool)\..+)\n`, "")
	require.NoError(t, os.WriteFile("cmd/chat/routes.go", []byte(routes), 0o600))
	output, err = inCopy(t, inFile(t, page, `(rm -r .+)`)+" && go build -o . ./...")
	require.NoError(t, err, output)
}

// breakOff makes the fake model hang up in the middle of its answer.
const breakOff = "break off"

// fakeModel sends each word that it is given as an event, and ends its answer at an empty one.
func fakeModel(t *testing.T, key string, words <-chan string) string {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // only then does the context end when the caller leaves
		if r.Header.Get("Authorization") != "Bearer "+key {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		for word := "first"; word != ""; {
			if word == breakOff {
				panic(http.ErrAbortHandler)
			}
			fmt.Fprintf(w, "data: %s\n", word)
			_ = http.NewResponseController(w).Flush() // a failure shows as a missing event
			select {
			case word = <-words:
			case <-r.Context().Done():
				return
			}
		}
	}))
	t.Cleanup(model.Close)
	return model.URL
}

func TestACopyWithoutTheShopStreamsFromALanguageModel(t *testing.T) {
	makeChat(t)
	const key = "key-of-the-test"
	words := make(chan string, 1)
	chat, process := startCopy(t, "chat", map[string]string{
		"model.url": fakeModel(t, key, words), "model.headers": "Authorization: Bearer " + key, "model.permits": "1", "shutdown.timeout": "100ms",
	})
	client := &http.Client{Timeout: time.Minute}
	prompt := `{"prompt": "` + strings.Repeat("long ", 10_000) + `"}` // over the usual limit of a body
	post := func() (status int, events *bufio.Reader) {
		response, err := client.Post(chat.URL+"/chat", "application/json", strings.NewReader(prompt))
		require.NoError(t, err)
		t.Cleanup(func() { _ = response.Body.Close() })
		return response.StatusCode, bufio.NewReader(response.Body)
	}
	expect := func(events *bufio.Reader, word string) {
		line, err := events.ReadString('\n')
		require.NoError(t, err)
		require.Equal(t, "data: "+word+"\n", line)
	}
	open := func() *bufio.Reader {
		status, events := post()
		require.Equal(t, http.StatusOK, status)
		expect(events, "first")
		return events
	}
	admin := func(t require.TestingT, path string) string {
		response, err := client.Get(chat.Admin + path)
		require.NoError(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return string(text)
	}
	awaitMetric := func(pattern string) {
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			assert.True(c, regexp.MustCompile(`(?m)^`+pattern).MatchString(admin(c, "/metrics")), pattern)
		}, patience, tick)
	}
	const permitIsFree = `headroom_gate_in_use{resource="model"} 0$`

	// Each event arrives before the model has the next, and past the usual deadline of 2 s.
	events := open()
	awaitMetric(`headroom_gate_oldest_holder_seconds{resource="model"} (2\.[2-9]|[3-9]|\d\d)(\.?\d*)$`)
	words <- "second"
	expect(events, "second")
	status, _ := post()
	assert.Equal(t, http.StatusServiceUnavailable, status, "the stream holds the only permit")
	words <- ""
	rest, err := io.ReadAll(events)
	require.NoError(t, err)
	assert.Empty(t, rest)
	awaitMetric(permitIsFree)

	events = open()
	words <- breakOff
	rest, err = io.ReadAll(events)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF, "half an answer must not pass for a whole one")
	assert.Empty(t, string(rest))
	awaitMetric(`http_server_request_duration_seconds_count{error_type="aborted",.*} 1$`)
	awaitMetric(permitIsFree)
	for _, path := range []string{"/settings", "/settings/schema", "/metrics"} {
		assert.NotContains(t, admin(t, path), key)
	}

	events = open()
	require.NoError(t, syscall.Kill(process.PID(), syscall.SIGTERM))
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", strings.TrimPrefix(chat.URL, "http://"))
		return err != nil || conn.Close() != nil
	}, patience, tick, "the port closes")
	words <- "last"
	expect(events, "last")
	words <- ""
	_, err = io.ReadAll(events)
	assert.NoError(t, err)
	assert.NoError(t, process.Wait())
}
