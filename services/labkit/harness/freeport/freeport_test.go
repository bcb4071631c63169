package freeport_test

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/freeport"
)

func TestReservationsNeverShareAPort(t *testing.T) {
	// Without reservations, 400 picks from 10,000 would almost surely collide.
	seen := map[int]bool{}
	for range 4 {
		reserved, err := freeport.Reserve(100)
		require.NoError(t, err)
		t.Cleanup(reserved.Release)
		for _, port := range reserved.Ports {
			assert.Less(t, port, 32768)
			seen[port] = true
		}
	}
	assert.Len(t, seen, 400)
}

func TestAReservedPortCanBeListenedOn(t *testing.T) {
	reserved, err := freeport.Reserve(1)
	require.NoError(t, err)
	defer reserved.Release()

	listener, err := net.Listen("tcp", freeport.Addr(reserved.Ports[0]))
	require.NoError(t, err)
	defer listener.Close()
	assert.Error(t, freeport.Check(reserved.Ports[0]))
}
