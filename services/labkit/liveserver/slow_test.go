package liveserver

import (
	"io"
	"net"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUnfinishedHeadersGetOne408AndAnIdleConnectionNone(t *testing.T) {
	r := start(t, "SHOP_REQUEST_READ_TIMEOUT=1s", "SHOP_CONNECTIONS_KEEP_ALIVE=1s")
	const whole = "GET /health HTTP/1.1\r\nHost: shop\r\n\r\n"
	cases := []struct {
		name, answered, stalled string
		want                    []string
	}{
		{"in the request line", "", "GET /hea", []string{"408"}},
		{"in a header's name", "", "GET /health HTTP/1.1\r\nHo", []string{"408"}},
		{"between headers", "", "GET /health HTTP/1.1\r\nHost: shop\r\n", []string{"408"}},
		{"in a second request", whole, "GET /health HTTP/1.1\r\n", []string{"200", "408"}},
		{"in the body", "", "POST /hold HTTP/1.1\r\nHost: shop\r\nContent-Length: 2\r\n\r\n{", []string{"408"}},
		{"before any request", "", "", nil},
		{"between requests", whole, "", []string{"200"}},
	}
	// All stall at once, so that the test waits for one timeout.
	conns := make([]net.Conn, len(cases))
	texts := make([]string, len(cases))
	for i, c := range cases {
		conn, err := net.Dial("tcp", r.public)
		require.NoError(t, err)
		defer conn.Close()
		require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
		if c.answered != "" {
			_, err = io.WriteString(conn, c.answered)
			require.NoError(t, err)
			first := make([]byte, 1)
			_, err = io.ReadFull(conn, first)
			require.NoError(t, err)
			texts[i] = string(first)
		}
		_, err = io.WriteString(conn, c.stalled)
		require.NoError(t, err)
		conns[i] = conn
	}
	for i, c := range cases {
		rest, err := io.ReadAll(conns[i])
		require.NoError(t, err, c.name)
		var statuses []string
		for _, match := range regexp.MustCompile(`HTTP/1.1 (\d+)`).FindAllStringSubmatch(texts[i]+string(rest), -1) {
			statuses = append(statuses, match[1])
		}
		assert.Equal(t, c.want, statuses, c.name)
	}
	r.untilGate(t, "connections", 0, 0)
}
