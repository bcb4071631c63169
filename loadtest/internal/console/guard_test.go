package console

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBeyondLoopbackThereIsAlwaysATokenAndItLasts(t *testing.T) {
	t.Setenv("HEADROOM_CONSOLE_TOKEN", " ")
	token := func(dir string, ip net.IP) string {
		token, err := Token(dir, &net.TCPAddr{IP: ip})
		require.NoError(t, err)
		return token
	}
	dir := t.TempDir()
	assert.Empty(t, token(dir, net.IPv6loopback))
	first := token(dir, net.IPv6unspecified)
	assert.Greater(t, len(first), 20)
	assert.Equal(t, first, token(dir, net.IPv4zero))
	assert.NotEqual(t, first, token(t.TempDir(), net.IPv4zero))
}
