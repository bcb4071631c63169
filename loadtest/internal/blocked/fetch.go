package blocked

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// The length of a recording, in seconds.
const (
	DefaultSeconds = 5
	MaxSeconds     = 300
)

// grace is the time, beyond the recording, for a busy program to answer.
const grace = 30 * time.Second

// ErrToken means that the server wants a token, or another one.
var ErrToken = errors.New("the token is missing or wrong")

// Fetch records a trace of the program that serves net/http/pprof at address: host:port, or a URL with
// or without /debug/pprof/. If seconds is 0, the URL's own seconds apply, or else DefaultSeconds.
// A token is sent as a bearer token.
func Fetch(ctx context.Context, address string, seconds float64, token string) ([]byte, error) {
	target, length, err := traceURL(address, seconds)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, length+grace)
	defer cancel()
	data, err := download(ctx, target.String(), token)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", target.Redacted(), err)
	}
	return data, nil
}

func traceURL(address string, seconds float64) (*url.URL, time.Duration, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, 0, errors.New("the address must be host:port, or an http or https URL")
	}
	if u.Hostname() == "" {
		u.Host = "localhost" + u.Host
	}
	u.Path = strings.TrimRight(u.Path, "/")
	if before, _, found := strings.Cut(u.Path+"/", "/pprof/"); found {
		u.Path = before + "/pprof/trace"
	} else if !strings.HasSuffix(u.Path, "/trace") {
		u.Path += "/debug/pprof/trace"
	}
	query := u.Query()
	if seconds == 0 {
		seconds = DefaultSeconds
		if text := query.Get("seconds"); text != "" {
			if seconds, err = strconv.ParseFloat(text, 64); err != nil {
				return nil, 0, fmt.Errorf("seconds must be a number, not %q", text)
			}
		}
	}
	if inRange := seconds > 0 && seconds <= MaxSeconds; !inRange {
		return nil, 0, fmt.Errorf("seconds must be above 0 and at most %d, not %v", MaxSeconds, seconds)
	}
	query.Set("seconds", strconv.FormatFloat(seconds, 'f', -1, 64))
	u.RawQuery = query.Encode()
	return u, time.Duration(seconds * float64(time.Second)), nil
}

func download(ctx context.Context, target, token string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if err != nil {
		return nil, err
	}
	request.Close = true
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	// A redirect, or the default transport's proxy, would take the token to a place that the user did not name.
	client := http.Client{
		Transport:     &http.Transport{},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		if failed, ok := errors.AsType[*url.Error](err); ok {
			return nil, failed.Err
		}
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, refusal(response)
	}
	body := bufio.NewReader(response.Body)
	if start, _ := body.Peek(headerBytes); !header.Match(start) {
		return nil, errors.New("the answer is not a Go execution trace: is net/http/pprof served on this port?")
	}
	data, err := io.ReadAll(io.LimitReader(body, MaxBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("the trace was cut short: %w", err)
	case len(data) > MaxBytes:
		return nil, errTooLarge
	}
	return data, nil
}

func refusal(response *http.Response) error {
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("status %d: %w", status, ErrToken)
	case status == http.StatusNotFound:
		return errors.New("status 404: net/http/pprof is not served here; it is often on a separate admin port")
	case status/100 == 3:
		return fmt.Errorf("status %d: the redirect to %q is not followed", status, response.Header.Get("Location"))
	default:
		// pprof says why in its body, such as that another trace is running.
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 200))
		return fmt.Errorf("status %d: %q", status, strings.TrimSpace(string(reason)))
	}
}
