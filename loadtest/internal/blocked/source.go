package blocked

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"time"
)

// A Source is where a trace comes from.
type Source struct {
	// Name is a file, or an address that Fetch takes.
	Name string
	// Seconds and Token are for an address, as in Fetch.
	Seconds float64
	Token   string
}

// Analyze reads or records the trace, and reports its waits of at least threshold.
func (s Source) Analyze(ctx context.Context, threshold time.Duration) (Report, error) {
	trace, err := s.open(ctx)
	if err != nil {
		return Report{}, err
	}
	defer trace.Close()
	// Closing the file is what lets Ctrl-C end a long analysis.
	defer context.AfterFunc(ctx, func() { _ = trace.Close() })()
	return Analyze(trace, threshold)
}

var urlOrHostAndPort = regexp.MustCompile(`^\w+://|^[^/]*:\d+([/?]|$)`)

// open takes a name for an address only if it has the form of one, so that a mistyped file name
// is never looked up as a host.
func (s Source) open(ctx context.Context) (io.ReadCloser, error) {
	_, err := os.Stat(s.Name)
	switch {
	case err == nil && s.Seconds != 0:
		return nil, fmt.Errorf("--seconds is for a URL, and %s is a file", s.Name)
	case err == nil:
		return os.Open(s.Name)
	case urlOrHostAndPort.MatchString(s.Name):
		data, err := Fetch(ctx, s.Name, s.Seconds, s.Token)
		return io.NopCloser(bytes.NewReader(data)), err
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s is not a file, a URL or host:port", s.Name)
	default:
		return nil, err
	}
}
