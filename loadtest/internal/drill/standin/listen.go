package standin

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"sync"
	"time"

	"headroom/loadtest/internal/drill/reach"
)

// releaseWithin is how long the last answers get to leave once a stand-in is closed.
const releaseWithin = time.Second

// Listen serves on the dependency's address. Its context must have ended before stop is called, which
// returns when the port is free.
func (s *StandIn) Listen() (address string, stop func(), _ error) {
	listeners, err := reach.Listen("listen", s.Dependency.Listen)
	if err != nil {
		return "", nil, fmt.Errorf("dependency %s: %w", s.Name, err)
	}
	// The log is discarded because its lines can quote a URL, with a secret in it.
	server := &http.Server{Handler: s, Protocols: new(http.Protocols), ErrorLog: log.New(io.Discard, "", 0)}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	// With the usual 250, a caller that keeps to one connection would seem to have a limit.
	server.HTTP2 = &http.HTTP2Config{MaxConcurrentStreams: 2 * maxHeldCalls}
	var serving sync.WaitGroup
	for _, listener := range listeners {
		serving.Go(func() { _ = server.Serve(listener) }) // it ends with the server
	}
	return listeners[0].Addr().String(), func() {
		grace, cancel := context.WithTimeout(context.Background(), releaseWithin)
		defer cancel()
		_ = server.Shutdown(grace) // Close deals with whatever is left
		_ = server.Close()
		serving.Wait()
		if s.upstream != nil {
			s.upstream.transport.CloseIdleConnections()
		}
	}, nil
}
