package audit

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"

	"headroom/loadtest/internal/stack"
)

// A spool keeps the order ids of one reading of the ledger in a file, each as its distance from the
// last. The stub would not wait with its answer half sent for as long as the other readings take.
type spool struct{ file *os.File }

func spoolOrderIDs(charges iter.Seq2[stack.Charge, error]) (spool, error) {
	file, err := os.CreateTemp("", "headroom-audit-")
	if err != nil {
		return spool{}, fmt.Errorf("make a file for the ledger: %w", err)
	}
	s := spool{file}
	// Without a name, the file goes with the process even if that is killed.
	if err = os.Remove(file.Name()); err == nil {
		err = s.write(charges)
	}
	if err != nil {
		s.close()
	}
	return s, err
}

func (s spool) write(charges iter.Seq2[stack.Charge, error]) error {
	out, last := bufio.NewWriter(s.file), int64(0)
	for charge, err := range charges {
		if err == nil {
			_, err = out.Write(binary.AppendVarint(out.AvailableBuffer(), charge.OrderID-last))
		}
		if err != nil {
			return err
		}
		last = charge.OrderID
	}
	return out.Flush()
}

func (s spool) ids() iter.Seq2[int64, error] {
	return func(yield func(int64, error) bool) {
		in := bufio.NewReader(io.NewSectionReader(s.file, 0, math.MaxInt64))
		for id := int64(0); ; {
			distance, err := binary.ReadVarint(in)
			if id += distance; errors.Is(err, io.EOF) || !yield(id, err) || err != nil {
				return
			}
		}
	}
}

func (s spool) close() { _ = s.file.Close() }
