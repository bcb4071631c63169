package causes

import (
	"fmt"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// slowAnswers is what the result says was not looked for, unless it was at every dependency.
func slowAnswers(r *record.Record) []string {
	const text = "answers that are sent slowly"
	missed := stats.Filter(r.Trials, func(t *record.Trial) bool {
		return !t.Relayed && (len(t.Phases) == 0 || !evidence.Of(r, t).SentSlowly())
	})
	switch len(missed) {
	case 0:
		return nil
	case stats.Count(r.Trials, func(t *record.Trial) bool { return !t.Relayed }):
		return []string{text}
	}
	return []string{text + " by " + evidence.Listed(stats.Each(missed, func(t *record.Trial) string { return t.Dependency }))}
}

// streamed returns a round's phase of slow bodies, if it shows anything.
func (t *trial) streamed(index int) (round, bool) {
	r, ran := t.Streamed(index)
	if !ran {
		return round{}, false
	}
	_, rejected := t.RejectionIn(r.Slow)
	return round{Round: r}, t.rounds[index].void == "" && r.Peak > 0 && !rejected && !t.Died(r.During())
}

func (t *trial) whileSlow() string {
	return fmt.Sprintf("This shows only once %s has begun to answer, and sends the rest slowly. ", t.Dependency)
}
