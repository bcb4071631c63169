// Package streaming relays a long answer, such as a language model's, and holds no database connection
// meanwhile. It reads, streams behind a limit of its own, and then writes.
//
// Do not use it under a middleware that opens a transaction or takes a connection for each request,
// or if an answer must be saved even when its client has left: that needs a background job.
// It checks no token, so add your own check.
package streaming

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"
)

// Model passes each piece of its answer to send. It must return when ctx ends or send fails, and
// must return an error for an answer that is cut short.
type Model func(ctx context.Context, prompt string, send func(piece string) error) error

// Handler answers the row :id of the table questions (id, prompt, answer) with server-sent events.
// Only a whole, saved answer ends with the event "done". The deadline covers all of it.
func Handler(db *pgxpool.Pool, model Model, streams int64, deadline time.Duration) gin.HandlerFunc {
	slots := semaphore.NewWeighted(streams)
	return func(c *gin.Context) {
		id, err := strconv.ParseInt(c.Param("id"), 10, 64)
		if err != nil {
			c.AbortWithStatus(http.StatusNotFound)
			return
		}
		ctx, cancel := context.WithTimeout(c.Request.Context(), deadline)
		defer cancel()
		// Without this, a client that stops reading keeps its slot.
		if err := http.NewResponseController(c.Writer).SetWriteDeadline(time.Now().Add(deadline)); err != nil {
			fail(c, err)
			return
		}

		// The pool lends a connection for this statement only.
		var prompt string
		if err := db.QueryRow(ctx, "SELECT prompt FROM questions WHERE id = $1", id).Scan(&prompt); err != nil {
			fail(c, err)
			return
		}

		if !slots.TryAcquire(1) {
			c.Header("Retry-After", strconv.Itoa(1+rand.IntN(3)))
			c.AbortWithStatus(http.StatusServiceUnavailable)
			return
		}
		defer slots.Release(1)
		var answer strings.Builder
		err = model(ctx, prompt, func(piece string) error {
			answer.WriteString(piece)
			c.SSEvent("text", gin.H{"text": piece})
			c.Writer.Flush()
			return ctx.Err()
		})

		if err == nil {
			_, err = db.Exec(ctx, "UPDATE questions SET answer = $2 WHERE id = $1", id, answer.String())
		}
		if err != nil {
			fail(c, err)
			return
		}
		c.SSEvent("done", gin.H{})
	}
}

func fail(c *gin.Context, err error) {
	_ = c.Error(err) // for the log; it returns its argument
	switch {
	case c.Writer.Written(): // The status has been sent, so the missing "done" is what tells the client.
	case errors.Is(err, pgx.ErrNoRows):
		c.AbortWithStatus(http.StatusNotFound)
	default:
		c.AbortWithStatus(http.StatusInternalServerError)
	}
}
