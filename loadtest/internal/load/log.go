package load

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"headroom/loadtest/internal/spec"
)

// Outcome is what became of a request.
type Outcome uint8

// The outcomes, in the order of outcomeNames.
const (
	Good    Outcome = iota // the right body within the deadline
	Shed                   // 503
	Pending                // 202
	Failed                 // late, wrong, or any other error
)

var outcomeNames = []string{"good", "shed", "pending", "failed"}

func (o Outcome) String() string { return outcomeNames[o] }

// Sample is one finished request.
type Sample struct {
	Stream  int // an index of Load.Streams
	Outcome Outcome
	End     time.Duration // since the start of the load
	Latency time.Duration
	// Lateness is how long after it was due the request was sent.
	Lateness time.Duration
	// Status is 0 if there was no answer. Connect is the time to open a connection, if one was opened.
	Status  int
	Connect time.Duration
	// Number is the request's place in its stream, from 0.
	Number int
}

// logReader follows the lines that a script logs, and keeps the last few of k6's own for errors.
type logReader struct {
	load Load

	start time.Time
	beat  time.Time // the latest
	tail  []string
}

const tailLines = 10

func (l *logReader) read(r io.Reader) error {
	lines := bufio.NewScanner(r)
	for lines.Scan() {
		if err := l.line(lines.Text()); err != nil {
			return fmt.Errorf("reading %q: %w", lines.Text(), err)
		}
	}
	return lines.Err()
}

func (l *logReader) line(line string) error {
	switch tag, rest, _ := strings.Cut(line, " "); tag {
	case "@start":
		ms, err := strconv.ParseInt(rest, 10, 64)
		if err != nil {
			return err
		}
		l.start = time.UnixMilli(ms)
		l.beat = l.start
		l.load.OnStart(l.start)
	case "@beat":
		ms, err := strconv.ParseInt(rest, 10, 64)
		if err != nil {
			return err
		}
		l.beatAt(time.UnixMilli(ms))
	case "@done":
		sample, err := l.sample(strings.Fields(rest))
		if err != nil {
			return err
		}
		// Abandoning a request can look to the script like a failure. If it is a stall that made the
		// request end so late, the beats show that.
		if sample.End < l.load.Duration {
			l.load.OnSample(sample)
		}
	default:
		l.tail = append(l.tail[max(0, len(l.tail)-tailLines+1):], line)
	}
	return nil
}

func (l *logReader) beatAt(now time.Time) {
	if stall, ok := StallAfter(l.beat, now.Sub(l.beat)); ok && l.load.OnStall != nil {
		l.load.OnStall(stall)
	}
	l.beat = now
}

// finish notices a stall that outlasted the load, after which k6 exits without another beat.
func (l *logReader) finish(exited time.Time) {
	if _, ok := StallAfter(l.beat, l.start.Add(l.load.Duration).Sub(l.beat)); ok {
		l.beatAt(exited)
	}
}

func (l *logReader) sample(fields []string) (Sample, error) {
	if len(fields) != 8 {
		return Sample{}, errors.New("want a stream, an outcome, three times, a status, a time and a number")
	}
	stream := slices.IndexFunc(l.load.Streams, func(s spec.Stream) bool { return s.Name == fields[0] })
	outcome := slices.Index(outcomeNames, fields[1])
	if stream < 0 || outcome < 0 {
		return Sample{}, errors.New("unknown stream or outcome")
	}
	end, endErr := strconv.ParseInt(fields[2], 10, 64)
	latency, latencyErr := time.ParseDuration(fields[3] + "ms")
	lateness, latenessErr := time.ParseDuration(fields[4] + "ms")
	status, statusErr := strconv.Atoi(fields[5])
	connect, connectErr := time.ParseDuration(fields[6] + "ms")
	number, numberErr := strconv.Atoi(fields[7])
	return Sample{
		Number:   number,
		Status:   status,
		Connect:  connect,
		Stream:   stream,
		Outcome:  Outcome(outcome),
		End:      max(0, time.UnixMilli(end).Sub(l.start)),
		Latency:  latency,
		Lateness: lateness,
	}, errors.Join(endErr, latencyErr, latenessErr, statusErr, connectErr, numberErr)
}
