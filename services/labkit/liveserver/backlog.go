package liveserver

import (
	"errors"
	"syscall"
)

// setBacklog sizes the kernel's queue of connections that have not been accepted. Go has no option
// for it, but listen may be called again on a socket that is already listening.
func setBacklog(l syscall.Conn, backlog int) error {
	raw, err := l.SyscallConn()
	if err != nil {
		return err
	}
	var listenErr error
	err = raw.Control(func(fd uintptr) { listenErr = syscall.Listen(int(fd), backlog) })
	return errors.Join(err, listenErr)
}
