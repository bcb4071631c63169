package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5"

	"headroom/loadtest/internal/result"
)

// lockSessions finds this database's waiters and those that they wait for. It locks no table of the
// application's, so it cannot join their queue. Every role may read pg_locks, but of another role's
// session pg_stat_activity may give little more than the name.
const lockSessions = `WITH waiters AS MATERIALIZED (
		SELECT pid, locktype, mode, relation, waitstart, pg_blocking_pids(pid) AS blockers
		FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE NOT granted AND datname = current_database())
	SELECT pid, coalesce(application_name, ''), coalesce(query = '<insufficient privilege>', false), coalesce(state, ''), coalesce(query, ''),
		greatest(0, round(1000 * extract(epoch FROM now() - xact_start)))::float8,
		coalesce(locktype, ''), coalesce(mode, ''), coalesce(relation::regclass::text, ''),
		greatest(0, round(1000 * extract(epoch FROM now() - waitstart)))::float8, blockers
	FROM (SELECT pid FROM waiters UNION SELECT unnest(blockers) FROM waiters) AS involved
	LEFT JOIN waiters USING (pid) LEFT JOIN pg_stat_activity USING (pid) ORDER BY pid`

type lockSession struct {
	result.LockSession
	blockers []int
}

// ReadLockQueue returns the longest queue for a lock in conn's database, or nil if there is none.
func ReadLockQueue(ctx context.Context, conn *pgx.Conn) (*result.LockQueue, error) {
	rows, _ := conn.Query(ctx, lockSessions) // CollectRows returns the error
	sessions, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (s lockSession, err error) {
		err = row.Scan(&s.PID, &s.Application, &s.Hidden, &s.State, &s.Statement, &s.TransactionMS, &s.Lock, &s.Mode, &s.Table, &s.WaitMS, &s.blockers)
		if s.Hidden {
			s.Statement = ""
		}
		s.Application, s.Statement, s.Table = OneLine(s.Application), OneLine(s.Statement), OneLine(s.Table)
		return s, err
	})
	if err != nil {
		return nil, fmt.Errorf("read PostgreSQL's lock queue: %w", err)
	}
	return longestQueue(sessions), nil
}

// OneLine makes a statement, or another session's text, short and safe to print on a terminal.
func OneLine(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	for i, r := range runes {
		if !unicode.IsPrint(r) {
			runes[i] = unicode.ReplacementChar
		}
	}
	if len(runes) > result.StatementLength {
		runes = append(runes[:result.StatementLength-1], '…')
	}
	return string(runes)
}

func longestQueue(sessions []lockSession) *result.LockQueue {
	blocks := map[int][]lockSession{}
	for _, s := range sessions {
		for _, blocker := range s.blockers {
			blocks[blocker] = append(blocks[blocker], s)
		}
	}
	behind := map[int][]lockSession{}
	for pid := range blocks {
		behind[pid] = waitersFor(pid, blocks)
	}
	holdsUpMore := func(a, b lockSession) int { return cmp.Compare(len(behind[a.PID]), len(behind[b.PID])) }
	waitedLonger := func(a, b lockSession) int { return cmp.Compare(a.WaitMS, b.WaitMS) }

	heads := slices.DeleteFunc(slices.Clone(sessions), func(s lockSession) bool { return s.Lock != "" || len(behind[s.PID]) == 0 })
	if len(heads) == 0 { // nobody waits, or they wait in a circle, which PostgreSQL will break
		return nil
	}
	// An ALTER TABLE waits for every reader. The oldest is the one to name, and a hidden one may be of any age.
	head := slices.MaxFunc(heads, func(a, b lockSession) int {
		return cmp.Or(holdsUpMore(a, b), prefer(a.State == "", b.State == ""), cmp.Compare(a.TransactionMS, b.TransactionMS))
	})
	waiters := behind[head.PID]
	first := slices.MaxFunc(waiters, func(a, b lockSession) int {
		return cmp.Or(prefer(a.WaitsForTable(), b.WaitsForTable()), holdsUpMore(a, b), waitedLonger(a, b))
	})
	q := &result.LockQueue{
		Head: head.LockSession, First: first.LockSession,
		Waiting: len(waiters), Applications: map[string]int{}, LongestWaitMS: slices.MaxFunc(waiters, waitedLonger).WaitMS,
	}
	for _, s := range waiters {
		q.Applications[s.Application]++
	}
	if rest := slices.DeleteFunc(slices.Clone(behind[first.PID]), func(s lockSession) bool { return slices.Contains(s.blockers, head.PID) }); len(rest) > 0 {
		q.Behind, q.Example = len(rest), new(slices.MaxFunc(rest, waitedLonger).LockSession)
	}
	return q
}

// waitersFor returns the sessions that wait for pid, directly or through others.
func waitersFor(pid int, blocks map[int][]lockSession) (waiters []lockSession) {
	seen := map[int]bool{pid: true}
	for next := []int{pid}; len(next) > 0; next = next[1:] {
		for _, s := range blocks[next[0]] {
			if !seen[s.PID] {
				seen[s.PID], waiters, next = true, append(waiters, s), append(next, s.PID)
			}
		}
	}
	return waiters
}

// prefer orders false before true.
func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
