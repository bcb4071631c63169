package evidence

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// A Rejection is the service turning the drill's requests away for a reason of its own, such as a token that
// has expired or a quota that is spent. A phase with one says nothing of the dependency.
type Rejection struct {
	Request, Status, Count int
	At                     record.Time
}

// rejected reports whether a request got a 3xx or a 4xx that the file does not expect.
func (e *Evidence) rejected(x record.Exchange) bool {
	return x.Done() && x.Failure != 0 && x.Failure != record.Broken && x.Status >= http.StatusMultipleChoices && x.Status < http.StatusInternalServerError
}

// RejectionIn looks at a phase and its recovery. A caller may get any status while its call fails, and a 429
// while a limit is full, so for callers only the other times count.
func (e *Evidence) RejectionIn(p record.Phase) (Rejection, bool) {
	// A wave is more than the service can take, and it may say so with any status.
	if p.Kind == record.Queued || p.Kind == record.QueuedAgain || !slices.ContainsFunc(e.Exchanges, func(x record.Exchange) bool { return p.Whole().Has(x.Ended) && e.rejected(x) }) {
		return Rejection{}, false
	}
	inFlight, bystanders := LevelOf(e.Arrived(p.Whole())), e.Bystanders()
	peak, open := inFlight.Peak(p.Span), LevelOf(e.Sent(e.Span, e.Callers()...))
	// A service that is full has many calls or requests open. One that turns them away for another reason does not.
	idle := func(x record.Exchange) bool {
		return x.Status == http.StatusUnauthorized || 2*max(inFlight.At(x.Ended), open.At(x.Ended)-1) < max(1, peak)
	}
	harmless := p.Kind == record.Slow || p.Kind == record.SlowAgain || p.Kind == record.AfterLeaving || p.Kind == record.Streaming
	// A recovery that does not end is the rejection's doing, unless a full limit is known to answer so.
	const grace = 5 * time.Second
	lasting := record.Span{}
	if !p.Recovered && (harmless && p.Recovery.Length() > grace || p.Recovery.Length() >= e.RecoverWithin || e.Hopeless(p)) {
		lasting = p.Recovery.Last(grace)
	}
	for i := range e.Requests {
		log, sheds := e.Ended(p.Whole(), i), e.shedsWith(i, p)
		suspect := stats.Filter(log, func(x record.Exchange) bool {
			switch {
			case !e.rejected(x):
				return false
			case x.Failure == record.OverQuota, lasting.Has(x.Ended) && x.Status != sheds && (idle(x) || x.Status != http.StatusTooManyRequests), slices.Contains(bystanders, i):
				return true
			}
			return harmless && p.Has(x.Ended) && idle(x)
		})
		statuses, times := stats.Commonest(stats.Each(suspect, func(x record.Exchange) int { return x.Status }))
		// One that begins after the phase spoils nothing unless it lasts. A backlog can make a session lookup fail for a moment.
		if len(suspect) == 0 || !p.Has(suspect[0].Ended) && lasting.Length() == 0 && suspect[len(suspect)-1].Ended-suspect[0].Ended < grace {
			continue
		}
		// The odd failure is part of the baseline, and a new login loses the requests that were on their way.
		usual := stats.Share(e.Ended(e.baselineAt(p.From).Span, i), func(x record.Exchange) bool { return x.Status == statuses[0] })
		tolerated := 3*usual + 0.02
		if suspect[0].Failure == record.Expired {
			tolerated = 0.25
		}
		n := times[statuses[0]]
		if n >= 3 && (float64(n) > tolerated*float64(len(log)) || 5*n > len(e.Ended(lasting, i)) && lasting.Has(suspect[len(suspect)-1].Ended) && usual == 0) {
			first := slices.IndexFunc(log, func(x record.Exchange) bool { return x.Status == statuses[0] })
			return Rejection{Request: i, Status: statuses[0], Count: stats.Count(log, func(x record.Exchange) bool { return x.Status == statuses[0] }), At: log[first].Ended}, true
		}
	}
	return Rejection{}, false
}

// shedsWith is the status with which a request was refused while the dependency was slow or hung, before another phase,
// and no longer afterwards. It is 0 if there is none.
func (e *Evidence) shedsWith(request int, before record.Phase) int {
	for _, p := range e.PhasesOf(record.Slow, record.Hung) {
		rejected := stats.Filter(e.Ended(p.Span, request), e.rejected)
		if p.Recovered && p.From < before.From && len(rejected) > 0 {
			return rejected[0].Status
		}
	}
	return 0
}

// Explain says what happened, and what to change.
func (e *Evidence) Explain(r Rejection) string {
	advice := "Its log should say why. If the test data has run out, add more."
	switch r.Status {
	case http.StatusUnauthorized, http.StatusForbidden:
		advice = "If a token or a session has expired, give the file a login that works for the whole drill."
	case http.StatusTooManyRequests:
		advice = "If that is a rate limit, raise it for the drill, or lower the rate."
	}
	return fmt.Sprintf("The service answered %d to %d %s requests, starting when %s. The drill cannot tell that from a fault. %s",
		r.Status, r.Count, e.Named(r.Request), e.Doing(r.At), advice)
}
