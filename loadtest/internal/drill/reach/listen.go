package reach

import (
	"errors"
	"fmt"
	"net"
	"syscall"
)

// Listen takes localhost for both of its addresses, since some clients try only ::1 and some only 127.0.0.1.
// key is the one of the drill file that gives the address.
func Listen(key, address string) ([]net.Listener, error) {
	first, err := net.Listen("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("another program already listens on %s. If that is lab drill --stand-by, stop it first. "+
			"Otherwise give %s a free port, and point your service at that port", address, key)
	} else if err != nil {
		return nil, err
	}
	if host, port, _ := net.SplitHostPort(address); host == "localhost" {
		if second, err := net.Listen("tcp", net.JoinHostPort("::1", port)); err == nil {
			return []net.Listener{first, second}, nil
		}
	}
	return []net.Listener{first}, nil
}
