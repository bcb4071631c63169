package streaming_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/localpg/pgtest"
	"headroom/services/recipes/streaming"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// A chat has one connection, and a model that waits after its first piece for an ending.
type chat struct {
	*testing.T
	db      *pgxpool.Pool
	url     string
	endings chan error
}

func open(t *testing.T, streams int64, deadline time.Duration) chat {
	db, err := pgxpool.New(t.Context(), pgtest.URL(t)+"&pool_max_conns=1")
	require.NoError(t, err)
	t.Cleanup(db.Close)
	_, err = db.Exec(t.Context(), "CREATE TABLE questions AS SELECT 1::bigint AS id, 'ping' AS prompt, NULL::text AS answer")
	require.NoError(t, err)
	endings := make(chan error)
	model := func(ctx context.Context, prompt string, send func(string) error) error {
		if err := send(prompt); err != nil {
			return err
		}
		select {
		case err := <-endings:
			return errors.Join(err, send(" pong"))
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.POST("/:id", streaming.Handler(db, model, streams, deadline))
	server := httptest.NewServer(router)
	t.Cleanup(server.Close)
	return chat{t, db, server.URL, endings}
}

// ask returns once the answer has begun.
func (c chat) ask(id string) (status int, body io.ReadCloser) {
	response, err := http.Post(c.url+"/"+id, "", nil)
	require.NoError(c, err)
	c.Cleanup(func() { _ = response.Body.Close() })
	return response.StatusCode, response.Body
}

func (c chat) saved() (answer string) {
	require.NoError(c, c.db.QueryRow(c.Context(), "SELECT coalesce(answer, '') FROM questions").Scan(&answer))
	return answer
}

func rest(body io.Reader) string {
	text, _ := io.ReadAll(body) // a broken answer is judged by its text
	return string(text)
}

func TestStreamsHoldNoConnectionAndOneTooManyIsRefused(t *testing.T) {
	c := open(t, 5, time.Minute)
	var bodies []io.Reader
	for range 5 {
		status, body := c.ask("1")
		require.Equal(t, http.StatusOK, status)
		bodies = append(bodies, body)
	}
	assert.Zero(t, c.db.Stat().AcquiredConns())
	status, _ := c.ask("1")
	assert.Equal(t, http.StatusServiceUnavailable, status)
	for _, unknown := range []string{"2", "two"} {
		status, _ = c.ask(unknown)
		assert.Equal(t, http.StatusNotFound, status)
	}

	close(c.endings)
	for _, body := range bodies {
		assert.Contains(t, rest(body), "event:done")
	}
	assert.Equal(t, "ping pong", c.saved())
}

func TestAClientThatLeavesFreesItsSlot(t *testing.T) {
	c := open(t, 1, time.Hour)
	_, body := c.ask("1")
	require.NoError(t, body.Close())
	require.Eventually(t, func() bool {
		status, _ := c.ask("1")
		return status == http.StatusOK
	}, time.Minute, 5*time.Millisecond)
	assert.Empty(t, c.saved())
}

func TestHalfAnAnswerIsNeitherDoneNorSaved(t *testing.T) {
	c := open(t, 1, time.Minute)
	_, body := c.ask("1")
	c.endings <- errors.New("the model broke off")
	assert.NotContains(t, rest(body), "event:done")
	assert.Empty(t, c.saved())
}

func TestTheDeadlineEndsASilentModel(t *testing.T) {
	c := open(t, 1, time.Second)
	response, err := http.Post(c.url+"/1", "", nil)
	if err == nil { // on a busy machine the deadline can pass before the first piece
		defer response.Body.Close()
		assert.NotContains(t, rest(response.Body), "event:done")
	}
	assert.Empty(t, c.saved())
}
