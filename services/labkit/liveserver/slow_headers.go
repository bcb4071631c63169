package liveserver

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"headroom/services/platform/httpserver"
	"headroom/services/platform/problem"
)

// Where a connection is in its current request.
const (
	idle int32 = iota
	readingHeaders
	pastHeaders
)

// headerConn answers 408 to a client whose headers begin but do not end in time. net/http would hang
// up in silence, which looks like a crash. A connection that sent nothing is still closed in silence,
// because its client could take a 408 for the answer to a request that it is about to send.
type headerConn struct {
	httpserver.Conn
	phase atomic.Int32
}

// followRequests tells each connection of server its phase. Once a request is active, a read that times
// out is the handler's to answer, or net/http interrupting itself.
func followRequests(server *http.Server) {
	next := server.ConnState
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		next(conn, state)
		switch state {
		case http.StateActive:
			conn.(gatedConn).phase.Store(pastHeaders)
		case http.StateIdle:
			conn.(gatedConn).phase.Store(idle)
		}
	}
}

func (c *headerConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.phase.CompareAndSwap(idle, readingHeaders)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) && c.phase.CompareAndSwap(readingHeaders, pastHeaders) {
		c.refuse()
	}
	return n, err
}

// refuse ignores errors, since the connection is about to be closed either way.
func (c *headerConn) refuse() {
	body, _ := json.Marshal(problem.New(http.StatusRequestTimeout, "the headers arrived too slowly"))
	answer := http.Response{
		StatusCode: http.StatusRequestTimeout, ProtoMajor: 1, ProtoMinor: 1, Close: true,
		Header:        http.Header{"Content-Type": {"application/problem+json"}},
		ContentLength: int64(len(body)), Body: io.NopCloser(bytes.NewReader(body)),
	}
	_ = c.SetWriteDeadline(time.Now().Add(time.Second))
	_ = answer.Write(c.Conn)
	_ = c.CloseWrite() // or net/http would add a 400 for a line that was cut short
}
