package httpserver

import (
	"io"
	"net"
	"net/http"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type pipeConn struct{ net.Conn }

func (pipeConn) CloseWrite() error   { return nil }
func (pipeConn) SetLinger(int) error { return nil }

func stallPipe() (server, client net.Conn) {
	server, client = net.Pipe()
	return newStallConn(pipeConn{server}, func() time.Duration { return defaults.WriteTimeout }), client
}

func TestByDefaultAClientThatStopsReadingIsDroppedWithin30Seconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, client := stallPipe()
		require.NoError(t, server.SetDeadline(time.Time{}), "as net/http does")
		began := time.Now()
		_, err := server.Write([]byte("answer"))
		assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
		assert.WithinRange(t, time.Now(), began.Add(defaults.WriteTimeout), began.Add(30*time.Second))
		_, err = client.Read(make([]byte, 1))
		assert.ErrorIs(t, err, io.EOF)
	})
}

func TestAnAnswerThatMakesProgressIsNeverCut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, client := stallPipe()
		time.Sleep(time.Hour) // as while a profile is taken
		const answer = "one byte at a time, for several minutes in all"
		go func() {
			_, err := io.WriteString(server, answer)
			assert.NoError(t, err)
		}()
		got := make([]byte, len(answer))
		for i := range got {
			time.Sleep(defaults.WriteTimeout - time.Second)
			_, err := client.Read(got[i : i+1])
			require.NoError(t, err)
		}
		assert.Equal(t, answer, string(got))
	})
}

func TestAHandlersOwnWriteDeadlineStillHolds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, _ := stallPipe()
		deadline := time.Now().Add(2500 * time.Millisecond)
		require.NoError(t, server.SetWriteDeadline(deadline))
		_, err := server.Write([]byte("answer"))
		assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
		assert.WithinDuration(t, deadline, time.Now(), 0)
	})
}

func TestClientsThatStopReadingAreDroppedOnBothPortsAndDoNotFailShutdown(t *testing.T) {
	for name, c := range map[string]Config{
		"while serving":  {WriteTimeout: 100 * time.Millisecond},
		"while draining": {WriteTimeout: time.Hour, ShutdownTimeout: 4 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
			require.NoError(t, err)
			c.AdminAddr = free.Addr().String()
			require.NoError(t, free.Close())

			s := newServer(t, c)
			began, dropped := make(chan bool, 2), make(chan error, 2)
			endless := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				began <- true
				var err error
				for piece := make([]byte, 64<<10); err == nil; {
					_, err = w.Write(piece)
				}
				dropped <- err
			})
			s.Public.GET("/endless", gin.WrapH(endless))
			s.Admin.Handle("/endless", endless)
			addr, stop := serving(t, s)
			for _, port := range []string{addr, c.AdminAddr} { // the admin port is open once the public one answers
				ask(t, port, "GET /endless HTTP/1.1\r\nHost: localhost\r\n\r\n")
				<-began
			}
			if c.WriteTimeout < time.Hour {
				assert.ErrorIs(t, <-dropped, os.ErrDeadlineExceeded)
				assert.ErrorIs(t, <-dropped, os.ErrDeadlineExceeded)
			}
			assert.NoError(t, stop())
		})
	}
}
