package load

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/file"
)

// Requests is an open-loop load of requests that somebody else wrote, for any service.
// Its functions are all needed, and are called one at a time.
type Requests struct {
	Requests []file.Request
	// Deadline is how long a request waits for its answer.
	Deadline time.Duration
	// Duration is how long requests are sent. Those still unanswered then are abandoned.
	Duration time.Duration
	// MaxUnanswered caps the requests in flight. Those that are due beyond it are skipped, as are
	// those that a stall has made more than a second late.
	MaxUnanswered int

	OnStart   func(time.Time)
	OnSent    func(Sent)
	OnEnded   func(Ended)
	OnSkipped func(time.Time)
	OnStall   func(Stall)
}

// Sent is a request that has left.
type Sent struct {
	Request  int // an index of Requests.Requests
	At       time.Time
	Lateness time.Duration
}

// Ended is what became of a request.
type Ended struct {
	Number int // how many were sent before it
	At     time.Time
	// Status is 0 if there was no answer, and then Failure says why.
	Status  int
	Failure Failure
}

// Failure is why a request got no answer.
type Failure string

// The failures, as k6/drill.js names them.
const (
	TimedOut       Failure = "timeout"
	Refused        Failure = "refused"
	UnknownHost    Failure = "host"
	BadCertificate Failure = "certificate"
	// OutOfSockets is a limit of the machine that sends the load.
	OutOfSockets Failure = "sockets"
	Broken       Failure = "broken"
)

// The plan travels in the environment, which keeps its secrets out of files and command lines.
// Linux allows 128 KiB for one variable, and macOS 1 MiB for all.
const planPart, largestPlan = 100_000, 900_000

// Send sends the requests and returns when k6 has exited. Ending ctx kills k6.
func (d Driver) Send(ctx context.Context, r Requests) error {
	variables, err := encodePlan(r)
	if err != nil {
		return err
	}
	return d.runScript(ctx, "drill.js", variables, nil, &logReader{
		load:     Load{Duration: r.Duration, OnStart: r.OnStart, OnStall: r.OnStall},
		requests: &requestLog{load: r},
	})
}

// encodePlan writes the Plan type of k6/drill.js.
func encodePlan(r Requests) (variables []string, err error) {
	requests := []map[string]any{}
	for _, request := range r.Requests {
		if request.Rate <= 0 {
			return nil, fmt.Errorf("request %s has no rate", request.Name)
		}
		requests = append(requests, map[string]any{
			"method": request.Method, "url": request.URL, "headers": request.Headers, "body": request.Body, "rate": request.Rate,
		})
	}
	text, err := json.Marshal(map[string]any{
		"requests": requests, "fresh": file.Fresh, "maxUnanswered": r.MaxUnanswered,
		"deadline": r.Deadline.Milliseconds(), "duration": r.Duration.Milliseconds(), "beat": BeatEvery.Milliseconds(),
	})
	if err != nil {
		return nil, err
	}
	encoded := base64.StdEncoding.AppendEncode(nil, text)
	if len(encoded) > largestPlan {
		return nil, fmt.Errorf("the requests come to %d kB, and the most is %d kB: shorten their bodies",
			len(text)/1000, base64.StdEncoding.DecodedLen(largestPlan)/1000)
	}
	for part := range slices.Chunk(encoded, planPart) {
		variables = append(variables, fmt.Sprintf("PLAN_%d=%s", len(variables), part))
	}
	return variables, nil
}

// requestLog follows the lines that only drill.js logs.
type requestLog struct {
	load Requests
	sent int
}

func (l *requestLog) line(tag, rest string) error {
	if l == nil {
		return errors.New("this script sends no such requests")
	}
	var index, status int
	var at, late int64
	var failure Failure
	switch tag {
	case "@sent":
		if _, err := fmt.Sscan(rest, &index, &at, &late); err != nil || index < 0 || index >= len(l.load.Requests) {
			return errors.New("want a request and two times")
		}
		l.sent++
		l.load.OnSent(Sent{Request: index, At: time.UnixMilli(at), Lateness: time.Duration(late) * time.Millisecond})
	case "@ended":
		if _, err := fmt.Sscan(rest, &index, &at, &status, &failure); err != nil || index < 0 || index >= l.sent {
			return errors.New("want the number of a sent request, a time, a status and a failure")
		}
		if status != 0 {
			failure = ""
		}
		l.load.OnEnded(Ended{Number: index, At: time.UnixMilli(at), Status: status, Failure: failure})
	default:
		if _, err := fmt.Sscan(rest, &at); err != nil {
			return err
		}
		l.load.OnSkipped(time.UnixMilli(at))
	}
	return nil
}

// quoted matches the ways in which k6 repeats part of a request in a message.
var quoted = regexp.MustCompile(`(?i)".*"|'.*'|https?://\S+`)

// withoutQuotes makes one of k6's own lines fit to show in an error.
func withoutQuotes(line string) string { return quoted.ReplaceAllString(line, "…") }
