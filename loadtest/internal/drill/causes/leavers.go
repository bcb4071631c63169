package causes

import (
	"fmt"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

const leaversCost = "A client that closes its page or gives up takes a permit or a connection with it. When the last one is gone, the service stops until it is restarted. " +
	"Release it in a finally or a defer that also runs when the client has left."

func (t *trial) leavers() string { return counted(t.Left(t.everyRequest()...), "client") }

// lostToLeavers compares how many calls fitted before the clients left and after that. No call had got an error by then.
func lostToLeavers(t *trial) (_ ruling, shrunk bool) {
	r, again := t.rounds[0], t.PhasesOf(record.AfterLeaving)
	if r.void != "" || !r.LeakedIn(record.AfterLeaving) {
		return ruling{}, false
	} else if r.Blurred(record.AfterLeaving) {
		return blurred(r, again[1]), true
	}
	after := stats.Each(again, r.HeightIn)
	since, cost := t.leavers()+" had hung up half way", leaversCost
	// Calls have timed out since the first count. Only the slow bodies came between that and the clients.
	if between, ran := t.Streamed(0); !ran || !r.Refilled(between.InSlow) {
		since = "calls had timed out and " + since
		cost = "A timeout, or a client that leaves, loses a permit or a connection for good. The drill cannot tell which. When the last one is gone, the service stops until it is restarted."
	}
	return faulty(record.Span{From: r.Slow.From, To: again[1].Whole().To}, r.Callers,
		fmt.Sprintf("At first, %d calls to %s were in flight at once. After %s, the same load got only %d in flight, and as many again %s later.",
			r.InSlow.Peak, t.Dependency, since, after[0].Peak, spoken(again[1].From-again[0].To)), cost), true
}

// orLeavers names the clients too, where a slow leak was not measured between them and the errors.
func (t *trial) orLeavers() string {
	if t.Left(t.everyRequest()...) == 0 || len(t.PhasesOf(record.AfterLeaving)) > 0 {
		return ""
	}
	return fmt.Sprintf(" Before the errors, %s had hung up half way, and a few of those may have cost a slot too.", t.leavers())
}
