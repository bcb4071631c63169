package httpserver

import (
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"
)

// Send writes one piece of a streamed answer, such as a server-sent event, and flushes it to the
// client. Set Content-Type first. It fails once the client has left or the deadline has passed.
// Return that error, or any other, to Handle, which then breaks the stream off.
func Send(c *gin.Context, piece []byte) error {
	if err := c.Request.Context().Err(); err != nil {
		return err
	}
	if !c.Writer.Written() {
		c.Header("X-Accel-Buffering", "no") // or nginx would hold the pieces back
	}
	if _, err := c.Writer.Write(piece); err != nil {
		return err
	}
	return http.NewResponseController(underlying(c)).Flush() // gin's own Flush drops the error
}

func underlying(c *gin.Context) http.ResponseWriter {
	if wrapper, ok := c.Writer.(interface{ Unwrap() http.ResponseWriter }); ok {
		return wrapper.Unwrap()
	}
	return c.Writer
}

// brokenAnswer is an error that came too late to be a problem document: the status had been sent.
type brokenAnswer struct{ error }

// brokenBy returns the error that broke the request's answer off, if there is one.
func brokenBy(c *gin.Context) error {
	for _, noted := range c.Errors {
		if late, ok := errors.AsType[brokenAnswer](noted.Err); ok {
			return late.error
		}
	}
	return nil
}

// abortIfBroken ends a failed answer without its last chunk, so that the client's read fails. If
// the handler just returned, half an answer would look like a whole one.
func abortIfBroken(c *gin.Context) {
	if brokenBy(c) == nil {
		return
	}
	if c.Writer.Size() > 0 {
		c.Writer.Flush()
	}
	if !c.Request.ProtoAtLeast(1, 1) { // HTTP/1.0 has no chunks, so only a reset differs from a proper end
		if conn, _, err := http.NewResponseController(underlying(c)).Hijack(); err == nil {
			reset(conn)
		}
	}
	panic(http.ErrAbortHandler)
}
