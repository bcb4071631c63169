package outbound

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel/metric/noop"
	"go.uber.org/goleak"

	"headroom/services/platform/deadline"
	"headroom/services/platform/gate"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// dependency is a real HTTP server on in-memory connections, which synctest's clock can wait for.
// The path of a request says how it behaves.
type dependency struct {
	*Client
	calls atomic.Int64
}

func (d *dependency) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	call := d.calls.Add(1)
	_, _ = io.Copy(io.Discard, r.Body)
	if wait := r.URL.Query().Get("retry-after"); wait != "" {
		w.Header().Set("Retry-After", wait)
	}
	switch r.URL.Path {
	case "/events", "/events-then-hang", "/events-then-drop":
		serveEvents(w, r)
	case "/deadline":
		_, _ = io.WriteString(w, r.Header.Get(deadline.Header))
	case "/slow":
		time.Sleep(900 * time.Millisecond)
	case "/late-504":
		time.Sleep(300 * time.Millisecond)
		w.WriteHeader(http.StatusGatewayTimeout)
	case "/hang":
		<-r.Context().Done()
	case "/hang-in-body":
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	case "/drop":
		panic(http.ErrAbortHandler)
	case "/huge":
		_, _ = w.Write(make([]byte, maxResponseBytes+1))
	case "/fail-once":
		if call == 1 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	default:
		status, _ := strconv.Atoi(r.URL.Path[1:])
		w.WriteHeader(status)
	}
}

type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { close(p); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	p <- server
	return client, nil
}

func newGates(t *testing.T) *gate.Registry {
	gates, err := gate.NewRegistry(noop.NewMeterProvider())
	require.NoError(t, err)
	return gates
}

func start(t *testing.T, name string, c Config, gates *gate.Registry) *dependency {
	c.URL = "http://127.0.0.1" // the timeout is the default, a second
	client, err := New(name, c, gates)
	require.NoError(t, err)
	d, listener := &dependency{Client: client}, make(pipes)
	transport := newTransport()
	transport.DialContext = listener.dial
	client.HTTP.Transport = otelhttp.NewTransport(transport)
	server := &http.Server{Handler: d}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { synctest.Wait(); assert.NoError(t, server.Close()) })
	return d
}

func withDependency(t *testing.T, c Config, test func(*testing.T, *dependency)) {
	synctest.Test(t, func(t *testing.T) { test(t, start(t, "payment", c, newGates(t))) })
}

// get returns how a call ended: an Outcome or a gate.Reason.
func (d *dependency) get(ctx context.Context, path string) any {
	_, err := d.Get(ctx, path, nil)
	if rejection, ok := errors.AsType[*gate.Rejection](err); ok {
		return rejection.Reason
	}
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.Outcome
	}
	if errors.Is(err, context.Canceled) {
		return CallerLeft
	}
	if err != nil {
		return err
	}
	return Answered
}

func leavingAfter(t *testing.T, d time.Duration) context.Context {
	ctx, leave := context.WithCancel(t.Context())
	time.AfterFunc(d, leave)
	return ctx
}

func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

func TestEveryEndOfACallIsNamedAndReturnsThePermit(t *testing.T) {
	withDependency(t, Config{Bulkhead: gate.Config{Limit: 1}}, func(t *testing.T, d *dependency) {
		for path, want := range map[string]Outcome{
			"/200": Answered, "/404": Answered, "/503": Shed, "/429": Shed, "/500": Failed, "/drop": Failed, "/huge": Failed, "/hang": TimedOut,
		} {
			assert.Equal(t, want, d.get(t.Context(), path), path)
		}
		assert.Equal(t, PastDeadline, d.get(within(t, time.Millisecond), "/hang"))
		assert.Equal(t, CallerLeft, d.get(leavingAfter(t, time.Millisecond), "/hang"))
		assert.Zero(t, d.meter.Stats().InUse)
	})
}

func TestThePermitAndTheTimeoutCoverTheBody(t *testing.T) {
	withDependency(t, Config{Bulkhead: gate.Config{Limit: 1}}, func(t *testing.T, d *dependency) {
		time.AfterFunc(time.Second/2, func() { assert.Equal(t, gate.WaitExceeded, d.get(t.Context(), "/200")) })
		start := time.Now()
		assert.Equal(t, TimedOut, d.get(t.Context(), "/hang-in-body"))
		assert.Equal(t, time.Second, time.Since(start))
	})
}

func TestTheDependencyIsToldTheSoonerOfTimeoutAndDeadline(t *testing.T) {
	withDependency(t, Config{}, func(t *testing.T, d *dependency) {
		for left, want := range map[time.Duration]string{time.Minute: "1000", 300 * time.Millisecond: "300"} {
			response, err := d.Get(within(t, left), "/deadline", nil)
			require.NoError(t, err)
			assert.Equal(t, want, string(response.Body))
		}
	})
}

func TestAPostIsNeverReplayedOnAReusedConnection(t *testing.T) {
	for _, body := range []any{map[string]int{"cents": 1}, nil} {
		withDependency(t, Config{Retry: RetryConfig{Max: 3}}, func(t *testing.T, d *dependency) {
			require.Equal(t, Answered, d.get(t.Context(), "/200"))
			synctest.Wait()
			ctx, permit, err := d.Admit(t.Context(), Priority{})
			require.NoError(t, err)
			defer permit.Release()
			_, err = permit.Send(ctx, Request{Method: http.MethodPost, Path: "/drop", Header: http.Header{"Idempotency-Key": {"k"}}, Body: body})
			assert.Error(t, err)
			assert.EqualValues(t, 2, d.calls.Load(), "body: %v", body)
		})
	}
}

func TestASlowDependencyDoesNotStarveAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gates, c := newGates(t), Config{Bulkhead: gate.Config{Limit: 2}}
		slow, healthy := start(t, "payment", c, gates), start(t, "shipping", c, gates)
		for range 10 {
			go slow.get(t.Context(), "/hang")
		}
		synctest.Wait()
		assert.EqualValues(t, 2, slow.calls.Load())
		assert.Equal(t, Answered, healthy.get(t.Context(), "/200"))
	})
}
