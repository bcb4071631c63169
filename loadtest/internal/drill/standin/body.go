package standin

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"
)

// A SlowBody sends the headers and the first whole event or line at once, and the rest with gaps.
type SlowBody struct {
	// Length is the time from the call to the end of its answer. An answer with few events ends
	// sooner, since no gap is longer than Gap, and an upstream may take longer by itself.
	Length, Gap time.Duration
	// Stall, if set, stops the answer before its end, until the behaviour is replaced. It is called at that moment.
	Stall func()
}

const (
	// readAhead is the most that is kept of one answer. A longer event is sent in parts.
	readAhead = 32 << 10
	// beforeStall is how many pieces follow the first, which in a language model's stream often has no text.
	beforeStall = 2
	// plainPieces is how many a body with no events or lines is cut into.
	plainPieces = 8
)

var (
	looksLikeEvents = regexp.MustCompile(`^\s*(?:data|event|id|retry)?:`)
	// An event takes the comments before it along, since a client's library does not show those.
	event = regexp.MustCompile(`(?ms)^data:.*?(?:\n\r?\n|\r\r)`)
	line  = regexp.MustCompile(`\S[^\n]*\n`)
)

// paced is a body that is read slowly.
type paced struct {
	io.ReadCloser
	ctx context.Context
	treatment
	// until is when the last piece is due.
	until time.Time
	// streams is true if the content type says that even a single line is a whole message.
	streams bool
	// ahead has been read from the source, and piece is the part before it that is being sent.
	ahead, piece []byte
	// ended is the source's error, and sent counts the pieces.
	ended error
	sent  int
}

// pace takes the length out of the headers, so that the caller sees the end only after the call has been logged as ended.
func (t treatment) pace(ctx context.Context, header http.Header, body io.ReadCloser) io.ReadCloser {
	header.Del("Content-Length")
	kind := header.Get("Content-Type")
	return &paced{
		ReadCloser: body, ctx: ctx, treatment: t, until: t.arrived.Add(t.body.Length),
		streams: strings.Contains(kind, "ndjson") || strings.Contains(kind, "jsonl"),
	}
}

func (p *paced) Read(into []byte) (int, error) {
	if len(p.piece) == 0 {
		if p.body == nil && len(p.ahead) == 0 && p.ended == nil {
			return p.ReadCloser.Read(into)
		}
		if err := p.next(); err != nil {
			return 0, err
		}
	}
	n := copy(into, p.piece)
	p.piece = p.piece[n:]
	return n, nil
}

// next waits until another piece is due.
func (p *paced) next() error {
	ends := p.cuts()
	// A piece can go before a stall only if it is known not to be the last.
	for p.ended == nil && len(p.ahead) < readAhead && (len(ends) == 0 || len(ends) == 1 && p.sent > 0 && p.stalls()) {
		p.fill()
		ends = p.cuts()
	}
	// The end of an answer that has only one event is all that can be held back.
	if p.body != nil && p.sent > 0 && (len(ends) > 0 || p.sent == 1) {
		p.wait(len(ends))
	}
	if err := p.ctx.Err(); err != nil {
		return err
	} else if len(ends) == 0 {
		return p.ended
	}
	p.piece, p.ahead = p.ahead[:ends[0]], p.ahead[ends[0]:]
	p.sent++
	return nil
}

func (p *paced) stalls() bool { return p.body != nil && p.body.Stall != nil }

func (p *paced) fill() {
	more := make([]byte, 4<<10)
	n, err := p.ReadCloser.Read(more)
	p.ahead, p.ended = append(p.ahead, more[:n]...), err
}

// cuts returns where each whole piece that has been read ends.
func (p *paced) cuts() (ends []int) {
	all, complete := len(p.ahead), p.ended != nil || len(p.ahead) >= readAhead
	if all == 0 {
		return nil
	} else if p.body == nil {
		return []int{all}
	}
	unit := line
	if looksLikeEvents.Match(p.ahead) {
		unit, p.streams = event, true
	}
	for _, found := range unit.FindAllIndex(p.ahead, -1) {
		ends = append(ends, found[1])
	}
	// One line is a plain body if nothing follows it.
	if p.streams = p.streams || len(ends) > 1; !p.streams {
		if !complete {
			return nil
		}
		return evenly(all, max(1, plainPieces-p.sent))
	}
	if last := len(ends) - 1; last >= 0 && len(bytes.TrimSpace(p.ahead[ends[last]:])) == 0 {
		ends[last] = all
	} else if p.ended != nil || complete && last < 0 {
		ends = append(ends, all)
	}
	return ends
}

func evenly(length, pieces int) (ends []int) {
	pieces = min(pieces, length)
	for i := range pieces {
		ends = append(ends, (i+1)*length/pieces)
	}
	return ends
}

// wait comes before the next of some pieces. It clears body when the rest may go at once.
func (p *paced) wait(pieces int) {
	left := time.Until(p.until)
	switch {
	case p.stalls() && (pieces <= 1 || p.sent > beforeStall):
		p.body.Stall()
		p.holdFor(p.ctx, forever)
		p.body = nil
	case p.stalls():
		p.holdFor(p.ctx, min(p.body.Gap, left/time.Duration(min(pieces-1, beforeStall+1-p.sent))))
	case left <= 0:
		p.body = nil
	default:
		p.holdFor(p.ctx, min(p.body.Gap, left/time.Duration(max(1, pieces))))
	}
	select {
	case <-p.spell.over:
		p.body = nil
	default:
	}
}

// writeSlowly sends the fixed reply, and reports whether the caller stayed to its end.
func (s *StandIn) writeSlowly(ctx context.Context, w http.ResponseWriter, t treatment) bool {
	for name, value := range s.Reply.Headers {
		w.Header().Set(name, value)
	}
	body := t.pace(ctx, w.Header(), io.NopCloser(strings.NewReader(s.Reply.Body)))
	w.WriteHeader(s.Reply.Status)
	_, err := io.Copy(flushing{w}, body)
	return err == nil
}

type flushing struct{ w http.ResponseWriter }

func (f flushing) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(f.w).Flush()
}
