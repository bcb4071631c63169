package payment

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
)

const (
	chargesPerRun = 1 << 16 // 1 MiB
	chargeBytes   = 16
)

func byOrder(a, b charge) int {
	return cmp.Or(cmp.Compare(a.OrderID, b.OrderID), cmp.Compare(a.AmountCents, b.AmountCents))
}

// A sorter sorts more charges than fit in memory. It writes them to a file in sorted runs, and merges those.
type sorter struct {
	dir       string // for the file; in a container the usual folder for such files may be memory
	runLength int
	unwritten []charge
	file      *os.File
	runs      int
}

func (s *sorter) add(charges []charge) error {
	for _, c := range charges {
		if s.unwritten = append(s.unwritten, c); len(s.unwritten) == s.runLength {
			if err := s.writeRun(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *sorter) writeRun() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.dir, "ledger-sort-"); err != nil {
			return err
		}
		// Without a name, the file goes with the process even if that is killed.
		if err := os.Remove(s.file.Name()); err != nil {
			return err
		}
	}
	slices.SortFunc(s.unwritten, byOrder)
	err = binary.Write(s.file, binary.LittleEndian, s.unwritten)
	s.unwritten = s.unwritten[:0]
	s.runs++
	return err
}

// A run is sorted charges that are being merged. Its next returns io.EOF after the last.
type run struct {
	head charge
	next func() (charge, error)
}

// each visits all that was added, by order.
func (s *sorter) each(visit func(charge) error) error {
	var runs []run // by head
	advance := func(next func() (charge, error)) error {
		head, err := next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		at, _ := slices.BinarySearchFunc(runs, head, func(r run, c charge) int { return byOrder(r.head, c) })
		runs = slices.Insert(runs, at, run{head, next})
		return err
	}
	slices.SortFunc(s.unwritten, byOrder)
	err := advance(s.nextUnwritten)
	for n := range s.runs {
		err = errors.Join(err, advance(s.readRun(n)))
	}
	for err == nil && len(runs) > 0 {
		first := runs[0]
		runs = slices.Delete(runs, 0, 1)
		if err = visit(first.head); err == nil {
			err = advance(first.next)
		}
	}
	return err
}

func (s *sorter) nextUnwritten() (c charge, _ error) {
	if len(s.unwritten) == 0 {
		return c, io.EOF
	}
	c, s.unwritten = s.unwritten[0], s.unwritten[1:]
	return c, nil
}

func (s *sorter) readRun(n int) func() (charge, error) {
	size := int64(s.runLength) * chargeBytes
	section := bufio.NewReader(io.NewSectionReader(s.file, int64(n)*size, size))
	return func() (c charge, err error) {
		err = binary.Read(section, binary.LittleEndian, &c)
		return c, err
	}
}

func (s *sorter) close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is wanted
	}
}
