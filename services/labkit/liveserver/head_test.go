package liveserver

import (
	"io"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryGetRouteAnswersHeadWithNoBody(t *testing.T) {
	s := start(t)
	exchange := func(line string) (head, body string) {
		conn, err := net.Dial("tcp", s.public)
		require.NoError(t, err)
		defer conn.Close()
		_, err = io.WriteString(conn, line+" HTTP/1.1\r\nHost: shop\r\nConnection: close\r\n\r\n")
		require.NoError(t, err)
		answer, err := io.ReadAll(conn)
		require.NoError(t, err)
		head, body, _ = strings.Cut(string(answer), "\r\n\r\n")
		return head, body
	}
	for path, status := range map[string]string{"/health": "200", "/ready": "200", "/panic": "500", "/nowhere": "404"} {
		head, body := exchange("HEAD " + path)
		assert.Contains(t, head, "HTTP/1.1 "+status)
		assert.Empty(t, body)
	}
	head, _ := exchange("PUT /health")
	assert.Contains(t, head, "Allow: GET, HEAD")
	assert.Contains(t, get(s.admin+"/metrics").body, `http_request_method="HEAD"`)
}
