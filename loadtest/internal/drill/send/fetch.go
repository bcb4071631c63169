package send

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/reach"
	"headroom/loadtest/internal/drill/record"
)

const (
	// maxBody is how much of an answer is searched for a text or a value. The rest is read and dropped.
	maxBody = 8 << 20
	// shownBody is how much is kept of any other.
	shownBody = 8 << 10
)

// NewTransport takes no proxy from the environment.
func NewTransport(trust *tls.Config) *http.Transport {
	return &http.Transport{
		DialContext: reach.Dialer(0), TLSClientConfig: trust.Clone(), MaxIdleConnsPerHost: 500,
		// Servers close an idle connection after as little as 2 seconds, and a request that meets the close is lost.
		IdleConnTimeout: time.Second,
	}
}

var errLost = errors.New("the connection closed before an answer")

// An answer is a response whose body has been read and closed.
type answer struct {
	*http.Response
	body []byte
}

// fetch sends a step once, and reads its whole answer.
func fetch(ctx context.Context, client *http.Client, step file.Step) (answer, error) {
	// net/http sends a GET again if its connection breaks, which would hide a crash and pass for the service's own retry.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var written atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		WroteHeaders: func() { written.Store(true) },
		GetConn: func(string) {
			if written.Load() {
				cancel(errLost)
			}
		},
	})
	request, err := http.NewRequestWithContext(ctx, step.Method, step.URL, strings.NewReader(step.Body))
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("User-Agent", "headroom-drill")
	for name, value := range step.Headers {
		request.Header.Set(name, value)
	}
	request.Host = cmp.Or(step.Headers["Host"], request.Host)
	request.Header.Del("Accept-Encoding") // the transport asks for what it can unpack

	began := time.Now()
	response, err := client.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	kept := int64(shownBody)
	if step.Contains != "" || len(step.Save) > 0 {
		kept = maxBody
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, kept))
	if err == nil {
		_, err = io.Copy(io.Discard, response.Body)
	}
	// A connection belongs to one of the service's processes. One that is refused at once is the next to be used,
	// and so the load would stay with the process that is full.
	if response.StatusCode >= http.StatusTooManyRequests && time.Since(began) < jitter {
		client.CloseIdleConnections()
	}
	return answer{response, body}, err
}

// classify leaves the URL out of the error's text.
func classify(err error) (record.Failure, string) {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	_, noHost := errors.AsType[*net.DNSError](err)
	failure := record.Broken
	switch {
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE), errors.Is(err, syscall.EADDRNOTAVAIL):
		failure = record.OutOfSockets
	case errors.Is(err, syscall.ECONNREFUSED):
		failure = record.Refused
	case noHost:
		failure = record.UnknownHost
	case reach.WhyNoTLS(err) != "":
		return record.BadCertificate, reach.WhyNoTLS(err)
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, syscall.ETIMEDOUT):
		failure = record.TimedOut
	}
	return failure, err.Error()
}

var noneRemaining = regexp.MustCompile(`\b(?:r|remaining)=0\b`)

// isOverQuota tells a rate limiter's 429 from that of a service which is full.
func isOverQuota(r answer) bool {
	spent := func(name string) bool { return r.Header.Get(name) == "0" }
	return r.StatusCode == http.StatusTooManyRequests &&
		(spent("X-RateLimit-Remaining") || spent("RateLimit-Remaining") || spent("X-Rate-Limit-Remaining") || noneRemaining.MatchString(r.Header.Get("RateLimit")))
}
