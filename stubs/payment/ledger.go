package payment

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"
)

// The states of a key. The first one written stands for as long as the key is remembered.
const (
	charged  = "charged"
	declined = "declined"
	voided   = "voided"
)

// The bucket's name is the version of the file's format: a key, and its record as JSON. A record
// is never changed or removed. A key that was forgotten and used again has more, as KEY/1, KEY/2 and so on.
var bucket = []byte("keys.v1")

type charge struct {
	OrderID     int64 `json:"order_id,omitempty"`
	AmountCents int64 `json:"amount_cents,omitempty"`
}

type entry struct {
	State string `json:"state"`
	charge
}

type record struct {
	entry
	// At is when it was written, in Unix milliseconds. A record without it is never forgotten.
	At int64 `json:"at,omitempty"`
}

func (r record) forgotten(lifetime time.Duration) bool {
	return lifetime > 0 && r.At != 0 && time.Since(time.UnixMilli(r.At)) > lifetime
}

// Each use of a key touches a page of the file at random, and a scan touches them all. Both give
// the pages back after this much work.
const usesPerRelease, recordsPerScan = 128, 2048

type ledger struct {
	db   *bolt.DB
	uses atomic.Int64
}

func openLedger(path string, sync bool) (*ledger, error) {
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: 2 * time.Second, NoSync: !sync, NoGrowSync: !sync})
	if err == nil {
		db.MaxBatchDelay = time.Millisecond
		err = db.Update(func(tx *bolt.Tx) error {
			_, err := tx.CreateBucketIfNotExists(bucket)
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("open the ledger %s, which only one process can use: %w", path, err)
	}
	return &ledger{db: db}, nil
}

// decide writes proposal under key unless the key is remembered, and returns the entry that stands.
// A lifetime of 0 remembers every key.
func (l *ledger) decide(key string, proposal entry, lifetime time.Duration) (decided entry, fresh bool, err error) {
	// Batch shares one flush among concurrent calls, and may run the function more than once.
	err = l.db.Batch(func(tx *bolt.Tx) error {
		records, err := l.history(tx, key)
		if err != nil {
			return err
		}
		last := len(records) - 1
		if fresh = last < 0 || records[last].forgotten(lifetime); !fresh {
			decided = records[last].entry
			return nil
		}
		decided = proposal
		encoded, err := json.Marshal(record{proposal, time.Now().UnixMilli()})
		if err != nil {
			return err
		}
		return tx.Bucket(bucket).Put(recordName(key, len(records)), encoded)
	})
	return decided, fresh, err
}

// find returns every charge that was ever made with a key.
func (l *ledger) find(key string) ([]charge, error) {
	charges := []charge{}
	err := l.db.View(func(tx *bolt.Tx) error {
		records, err := l.history(tx, key)
		for _, r := range records {
			if r.State == charged {
				charges = append(charges, r.charge)
			}
		}
		return err
	})
	return charges, err
}

// history returns a key's records, oldest first.
func (l *ledger) history(tx *bolt.Tx, key string) (records []record, _ error) {
	if l.uses.Add(1)%usesPerRelease == 0 {
		releasePages(tx)
	}
	for {
		stored := tx.Bucket(bucket).Get(recordName(key, len(records)))
		if stored == nil {
			return records, nil
		}
		var r record
		if err := json.Unmarshal(stored, &r); err != nil {
			return nil, err
		}
		records = append(records, r)
	}
}

func recordName(key string, earlier int) []byte {
	if earlier > 0 {
		key += "/" + strconv.Itoa(earlier)
	}
	return []byte(key)
}

// scan hands over the charges a few at a time, in no useful order. It finds all that were made before
// it began. No transaction is open while visit runs, because the file cannot grow during one, and
// charges would wait.
func (l *ledger) scan(visit func([]charge) error) error {
	var charges []charge
	for next := []byte{}; next != nil; charges = charges[:0] {
		err := l.db.View(func(tx *bolt.Tx) error {
			defer releasePages(tx)
			cursor := tx.Bucket(bucket).Cursor()
			name, stored := cursor.Seek(next)
			for n := 0; name != nil && n < recordsPerScan; n++ {
				var e entry
				if err := json.Unmarshal(stored, &e); err != nil {
					return fmt.Errorf("the record of key %q: %w", name, err)
				}
				if e.State == charged {
					charges = append(charges, e.charge)
				}
				name, stored = cursor.Next()
			}
			next = bytes.Clone(name)
			return nil
		})
		if err == nil {
			err = visit(charges)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
