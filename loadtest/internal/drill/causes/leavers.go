package causes

import (
	"fmt"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

const leaversCost = "A client that closes its page or gives up takes a permit or a connection with it. When the last one is gone, the service stops until it is restarted. " +
	"Release it in a finally or a defer that also runs when the client has left."

func (t *trial) leavers() string { return counted(t.Left(t.everyRequest()...), "client") }

// lostToLeavers compares how many calls fitted before the clients left and after that. No call had failed by then.
func lostToLeavers(t *trial) (ruling, bool) {
	r, again := t.rounds[0], t.PhasesOf(record.AfterLeaving)
	if r.void != "" || !r.LeakedIn(record.AfterLeaving) {
		return ruling{}, false
	}
	after := stats.Each(again, r.HeightIn)
	return faulty(record.Span{From: r.Slow.From, To: again[1].Whole().To}, r.Callers,
		fmt.Sprintf("At first, %d calls to %s were in flight at once. After %s had hung up half way, the same load got only %d in flight, and as many again %s later.",
			r.InSlow.Peak, t.Dependency, t.leavers(), after[0].Peak, spoken(again[1].From-again[0].To)), leaversCost), true
}

// orLeavers names the clients too, where a slow leak was not measured between them and the errors.
func (t *trial) orLeavers() string {
	if t.Left(t.everyRequest()...) == 0 || len(t.PhasesOf(record.AfterLeaving)) > 0 {
		return ""
	}
	return fmt.Sprintf(" Before the errors, %s had hung up half way, and a few of those may have cost a slot too.", t.leavers())
}
