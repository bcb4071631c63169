package drill

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/result"
)

// want is what a drill must say of a service. Its lists of causes have spaces between them. A cause at another
// dependency than the first is written as shipping/no_limit.
type want struct {
	// finds are the faults that it must name.
	finds string
	// has are other faults of the service. The drill may name them, and must not say that their checks held.
	has string
	// inconclusive is exit code 3. Otherwise the code is 1 with a finding, and 0 with none.
	inconclusive      bool
	holds, cannotTell string
	// says and never are patterns for its sentences on this service.
	says, never string
	// limit and timeout are what it must measure at the first dependency, unless they are zero.
	limit   int
	timeout time.Duration
	// pool is the size that it must measure, unless it is zero. roundTrips are those of the requests that are named.
	pool       int
	roundTrips map[string]int
	// slow is for a sound service that may take more than two minutes, since it is not one with one quick call.
	slow bool
	// live cases are also run by `make test`.
	live bool
}

// The checks that hold for any sound service whose limit the load fills.
const usualChecks = "crash no_limit no_timeout retry_amplification unbounded_queue workers_exhausted"

func (w want) exitCode() int {
	switch {
	case w.finds != "":
		return 1
	case w.inconclusive:
		return 3
	}
	return 0
}

func (w want) check(t *testing.T, recorded *record.Record, got *result.Drill) {
	var said string
	say := func(outcome, dependency, cause, text string) string {
		if dependency != recorded.Trials[0].Dependency {
			cause = dependency + "/" + cause
		}
		said += fmt.Sprintf("%s %s: %s\n", outcome, cause, text)
		return cause
	}
	var found, held, cannotTell []string
	for _, f := range got.Findings {
		found = append(found, say("FOUND", f.Dependency, f.Cause, strings.Join(append([]string{f.Evidence, f.Cost}, f.Queries...), " | ")))
	}
	for _, n := range got.Held {
		held = append(held, say("held", n.Dependency, n.Cause, n.Text))
	}
	for _, n := range got.CannotTell {
		cannotTell = append(cannotTell, say("cannot tell", n.Dependency, n.Cause, n.Text))
	}
	said += got.Reason
	t.Logf("%s%s\n%s", phases(recorded), got.Verdict, said)
	said += "\nNot looked for: " + strings.Join(got.NotLookedFor, ", ")

	faults := strings.Fields(w.finds + " " + w.has)
	assert.Equal(t, map[int]string{0: result.DrillNoFinding, 1: result.DrillFindings, 3: string(result.Inconclusive)}[w.exitCode()], got.Verdict)
	assert.Subset(t, found, strings.Fields(w.finds), "a fault was missed")
	assert.Subset(t, faults, found, "a finding is wrong")
	for _, cause := range held {
		assert.NotContains(t, faults, cause, "a check held that should not")
	}
	assert.Subset(t, held, strings.Fields(w.holds), "a check should hold")
	assert.Subset(t, cannotTell, strings.Fields(w.cannotTell), "a check should be one that it cannot tell")
	assert.Regexp(t, "(?s)"+w.says, said)
	assert.NotRegexp(t, strings.TrimSuffix("%!|"+w.never, "|"), said)

	require.NotEmpty(t, got.Dependencies)
	if measured := got.Dependencies[0].Limit; w.limit > 0 && assert.NotNil(t, measured, "the limit") {
		assert.Equal(t, w.limit, *measured, "the limit")
	}
	if measured := got.Dependencies[0].TimeoutMS; w.timeout > 0 && assert.NotNil(t, measured, "the timeout") {
		assert.InEpsilon(t, w.timeout.Milliseconds(), *measured, 0.15, "the timeout")
	}
	if w.pool > 0 && assert.NotNil(t, got.Database.PoolSize, "the pool's size") {
		assert.Equal(t, w.pool, *got.Database.PoolSize, "the pool's size")
	}
	for name, trips := range w.roundTrips {
		i := slices.IndexFunc(got.Database.Requests, func(use result.DrillDatabaseUse) bool { return use.Name == name })
		assert.Equal(t, trips, got.Database.Requests[i].RoundTrips, "the round trips of %s", name)
	}
	switch {
	case w.exitCode() != 0 || w.slow:
	case recorded.Trials[0].Relayed:
		assert.LessOrEqual(t, recorded.Trials[len(recorded.Trials)-1].To, 3*time.Minute)
	default:
		assert.LessOrEqual(t, lengthWithoutBreakers(recorded), 2*time.Minute)
	}
}

// lengthWithoutBreakers leaves out the long waits for a recovery, which a sound service needs only for its breaker.
func lengthWithoutBreakers(r *record.Record) time.Duration {
	length := r.Trials[0].To
	for _, p := range r.Trials[0].Phases {
		if p.Recovery.Length() > 25*time.Second {
			length -= p.Recovery.Length()
		}
	}
	return length
}

// phases gives the seconds of each phase and of its recovery.
func phases(r *record.Record) (text string) {
	for _, trial := range r.Trials {
		text += fmt.Sprintf("%s at %v a second:", trial.Dependency, trial.Rates)
		for _, p := range trial.Phases {
			text += fmt.Sprintf(" %s %.0f+%.0f,", p.Kind, p.Length().Seconds(), p.Recovery.Length().Seconds())
		}
		text += fmt.Sprintf(" until %.0f s\n", trial.To.Seconds())
	}
	return text
}

// openRecord also checks that the record says nothing of the machine that made it.
func openRecord(t *testing.T, saved []byte, secrets map[string]string) *record.Record {
	unpacked, err := gzip.NewReader(bytes.NewReader(saved))
	require.NoError(t, err)
	text, err := io.ReadAll(unpacked)
	require.NoError(t, err)
	for _, private := range slices.AppendSeq([]string{"://", "127.0.0.1", "localhost", "/tmp", "/home", "Bearer"}, maps.Values(secrets)) {
		assert.False(t, bytes.Contains(text, []byte(private)), "the record has %q", private)
	}
	recorded, err := record.Read(bytes.NewReader(saved))
	require.NoError(t, err)
	return recorded
}
