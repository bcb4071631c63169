package payment

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"time"

	"headroom/services/platform/problem"
)

const heartbeat = 5 * time.Second

// list answers with the charges that stand, by order, as one JSON array of any length.
//
// The array can begin only when the whole ledger has been read. Until then a space is sent now and
// again, so that a reader can tell a long ledger from a stub that hangs.
func (r routes) list(w http.ResponseWriter, request *http.Request) {
	sorted := sorter{dir: filepath.Dir(r.ledger.db.Path()), runLength: chargesPerRun}
	defer sorted.close()
	w.Header().Set("Content-Type", "application/json")
	out := &stream{w: w}
	beats := time.Tick(heartbeat)
	err := r.ledger.scan(func(charges []charge) (err error) {
		select {
		case <-beats:
			_, err = io.WriteString(out, " ")
		default:
		}
		return errors.Join(err, request.Context().Err(), sorted.add(charges))
	})
	if err == nil {
		err = writeArray(out, &sorted)
	}
	switch {
	case err == nil:
	case !out.begun:
		problem.Write(w, request, err)
	default:
		slog.WarnContext(request.Context(), "the ledger was not sent whole", "error", err)
		panic(http.ErrAbortHandler) // drops the connection, so that the part cannot pass for the whole
	}
}

func writeArray(w io.Writer, sorted *sorter) error {
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.WriteString("[") // the writer keeps its first error for Flush
	separator := ""
	err := sorted.each(func(c charge) error {
		_, err := fmt.Fprintf(out, `%s{"order_id":%d,"amount_cents":%d}`, separator, c.OrderID, c.AmountCents)
		separator = ","
		return err
	})
	if err != nil {
		return err
	}
	_, _ = out.WriteString("]\n")
	return out.Flush()
}

// A stream sends each write at once.
type stream struct {
	w     http.ResponseWriter
	begun bool
}

func (s *stream) Write(p []byte) (int, error) {
	s.begun = true
	n, err := s.w.Write(p)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(s.w).Flush()
}
