package payment

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"
)

// firstFormat writes a ledger as the first release did. Orders 1 to n have a charge, in another order than their keys.
func firstFormat(t *testing.T, n int) (path string) {
	path = filepath.Join(t.TempDir(), "ledger.db")
	db, err := bolt.Open(path, 0o600, &bolt.Options{NoSync: true})
	require.NoError(t, err)
	require.NoError(t, db.Update(func(tx *bolt.Tx) error {
		keys, err := tx.CreateBucket([]byte("keys.v1"))
		for i := 0; i < n && err == nil; i++ {
			err = keys.Put(fmt.Appendf(nil, "%036d", i), fmt.Appendf(nil, `{"state":"charged","order_id":%d,"amount_cents":500}`, 1+i*7919%n))
		}
		if err != nil {
			return err
		}
		return keys.Put([]byte("void"), []byte(voidedAnswer))
	}))
	require.NoError(t, db.Close())
	return path
}

func open(t *testing.T, path string) *ledger {
	l, err := openLedger(path, false)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, l.db.Close()) })
	return l
}

func TestALedgerOfTheFirstReleaseOpensWhole(t *testing.T) {
	const n = 2*recordsPerScan + 1
	s := start(t, "PAYMENT_LEDGER_PATH="+firstFormat(t, n), "PAYMENT_KEY_LIFETIME=1ns")
	first := fmt.Sprintf("%036d", 0)
	assert.Equal(t, chargedAnswer, s.void(first))
	assert.Equal(t, voidedAnswer, s.charge("void"))
	assert.JSONEq(t, `{"charges":`+oneCharge+`}`, s.find(first))

	want := make([]charge, n)
	for i := range want {
		want[i] = charge{int64(i + 1), 500}
	}
	encoded, err := json.Marshal(want)
	require.NoError(t, err)
	assert.Equal(t, string(encoded), s.ledger())
}

func TestTheSorterSortsAnyNumberOfRunsAndLeavesNoFile(t *testing.T) {
	for n := range 40 {
		s := sorter{dir: t.TempDir(), runLength: 4}
		var want, got []charge
		for range n {
			want = append(want, charge{rand.Int64N(10), rand.Int64N(3)})
		}
		require.NoError(t, s.add(want))
		require.NoError(t, s.each(func(c charge) error { got = append(got, c); return nil }))
		slices.SortFunc(want, byOrder)
		assert.Equal(t, want, got)
		left, err := os.ReadDir(s.dir)
		require.NoError(t, err)
		assert.Empty(t, left)
		s.close()
	}
}

// A watcher is a client that calls onWrite in place of reading.
type watcher struct {
	*httptest.ResponseRecorder
	onWrite func()
}

func (w watcher) Write(p []byte) (int, error) {
	w.onWrite()
	return len(p), nil
}

func (l *ledger) listTo(onWrite func()) {
	routes{ledger: l}.list(watcher{httptest.NewRecorder(), onWrite}, httptest.NewRequest(http.MethodGet, "/ledger", nil))
}

func TestAListingHoldsNoTransactionWhileItWaits(t *testing.T) {
	l, waits := open(t, firstFormat(t, 2*recordsPerScan)), 0
	wait := func() {
		waits++
		assert.Zero(t, l.db.Stats().OpenTxN, "a charge that grows the file would wait for it")
	}
	require.NoError(t, l.scan(func([]charge) error { wait(); return nil }))
	assert.Equal(t, 3, waits)
	l.listTo(wait)
	assert.Greater(t, waits, 4)
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first leaves what pools hold
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// residentKiB returns how much of a mapped file is in the process's memory. Only Linux says.
func residentKiB(t *testing.T, path string) (kib int) {
	if runtime.GOOS != "linux" {
		return 0
	}
	maps, err := os.ReadFile("/proc/self/smaps")
	require.NoError(t, err)
	_, mapping, _ := strings.Cut(string(maps), path)
	_, figure, _ := strings.Cut(mapping, "Rss:")
	_, err = fmt.Sscan(figure, &kib)
	require.NoError(t, err)
	return kib
}

func TestAListingHoldsOneRunAndNoneOfTheFile(t *testing.T) {
	path := firstFormat(t, 2*chargesPerRun+1)
	l, before, writes := open(t, path), liveHeap(), 0
	l.listTo(func() {
		if writes++; writes%32 == 1 {
			assert.Less(t, liveHeap()-before, int64(chargesPerRun*chargeBytes*3/2))
			assert.Less(t, residentKiB(t, path), 64)
		}
	})
	assert.Greater(t, writes, 64)
}
