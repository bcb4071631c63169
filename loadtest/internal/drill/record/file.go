package record

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"time"
)

// A file has the long lists as columns of small numbers, which gzip makes a few bytes each. Times lose
// what is under a quarter of a millisecond.
type file struct {
	Record
	Exchanges, Samples [][]int
	Connections, Trips [][]int `json:",omitempty"`
	Programs           int
	Calls              [][][]int
	Routes             []string
}

// Grain is what a saved time is rounded down to.
const Grain = 250 * time.Microsecond

// A coder turns the fields of each row into columns, or back, so that one function describes both ways.
type coder struct {
	columns     [][]int
	reading     bool
	row, column int
	previous    Time
}

func (c *coder) number(n *int) {
	if c.column++; c.reading {
		*n = c.columns[c.column-1][c.row]
		return
	}
	if c.column > len(c.columns) {
		c.columns = append(c.columns, nil)
	}
	c.columns[c.column-1] = append(c.columns[c.column-1], *n)
}

func small[T ~uint8](c *coder, value *T) {
	n := int(*value)
	c.number(&n)
	*value = T(n)
}

// after codes a time by its distance from another.
func (c *coder) after(from Time, t *Time) {
	const never = math.MinInt32
	n := int(*t/Grain - from/Grain)
	if *t == Never {
		n = never
	}
	if c.number(&n); !c.reading {
		return
	}
	if *t = from + Time(n)*Grain; n == never {
		*t = Never
	}
}

// next codes a time by its distance from that of the row before.
func (c *coder) next(t *Time) {
	c.after(c.previous, t)
	c.previous = *t
}

func code[T any](rows *[]T, columns *[][]int, reading bool, fields func(*coder, *T)) {
	c := &coder{columns: *columns, reading: reading}
	if reading && len(*columns) > 0 {
		*rows = make([]T, len((*columns)[0]))
	}
	for c.row = range *rows {
		c.column = 0
		fields(c, &(*rows)[c.row])
	}
	if !reading {
		*rows, *columns = nil, c.columns
	}
}

func (f *file) code(reading bool) {
	code(&f.Database.Samples, &f.Samples, reading, func(c *coder, s *Sample) {
		c.next(&s.At)
		c.number(&s.Waiting)
		c.number(&s.Blocked)
		programs := append(slices.Clone(s.Programs), make([]int, f.Programs-len(s.Programs))...)
		for i := range programs {
			c.number(&programs[i])
		}
		s.Programs = programs
	})
	code(&f.Record.Exchanges, &f.Exchanges, reading, func(c *coder, x *Exchange) {
		c.next(&x.Sent)
		c.after(x.Sent, &x.Ended)
		c.number(&x.Request)
		c.number(&x.Status)
		small(c, &x.Failure)
	})
	code(&f.Wire.Connections, &f.Connections, reading, func(c *coder, one *Connection) {
		c.next(&one.Opened)
		c.after(one.Opened, &one.Admitted)
		c.after(one.Opened, &one.Ready)
		c.after(one.Opened, &one.Closed)
	})
	code(&f.Wire.Trips, &f.Trips, reading, func(c *coder, trip *Trip) {
		c.next(&trip.Sent)
		c.after(trip.Sent, &trip.Ended)
		c.number(&trip.Connection)
		small(c, &trip.End)
	})
	for i, t := range f.Trials {
		key := 0
		code(&t.Calls, &f.Calls[i], reading, func(c *coder, call *Call) {
			if !reading && !slices.Contains(f.Routes, call.Route) {
				f.Routes = append(f.Routes, call.Route)
			}
			route, step := slices.Index(f.Routes, call.Route), call.Key-key
			c.next(&call.Arrived)
			c.after(call.Arrived, &call.Ended)
			c.number(&route)
			c.number(&step)
			c.number(&call.Status)
			small(c, &call.Fault)
			small(c, &call.End)
			key += step
			call.Route, call.Key = f.Routes[route], key
		})
	}
}

// Write saves the record.
func (r *Record) Write(w io.Writer) error {
	f := file{Record: *r, Calls: make([][][]int, len(r.Trials))}
	f.Trials, f.Database.Samples = nil, slices.Clone(r.Database.Samples)
	for _, s := range r.Database.Samples {
		f.Programs = max(f.Programs, len(s.Programs))
	}
	for _, t := range r.Trials {
		f.Trials = append(f.Trials, new(*t))
	}
	f.code(false)
	packed, _ := gzip.NewWriterLevel(w, gzip.BestCompression) // the level is a valid one
	return errors.Join(json.NewEncoder(packed).Encode(f), packed.Close())
}

// Read opens a record that this version has saved.
func Read(r io.Reader) (*Record, error) {
	unpacked, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	var f file
	if err := json.NewDecoder(unpacked).Decode(&f); err != nil {
		return nil, err
	}
	f.code(true)
	return &f.Record, nil
}
