package drill

import (
	"slices"
	"time"

	"headroom/loadtest/internal/drill/dbrelay"
	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

const (
	// firstWave is twice the usual pool, and a little more.
	firstWave = 24
	// mostWaves bounds those of one request, for a pool whose size does not settle.
	mostWaves = 6
	// burstOver lets several processes each take some of a burst.
	burstOver = 120 * time.Millisecond
	// longestHoldOfWave is for a service that is slow to open its connections.
	longestHoldOfWave = 4 * time.Second
	// regrowFor is the pause in which a pool or an adaptive limit can grow again.
	regrowFor = 2 * time.Second
)

func (r *runner) burst(request, size int) {
	for range size {
		r.sender.One(request)
		r.pause(burstOver / time.Duration(size))
	}
}

// wave queues requests behind held statements, releases them together, and waits until the service answers again.
func (t *trial) wave(kind record.Kind, request, size int) (_ evidence.Wave, well bool) {
	t.quieten()
	measure := func() evidence.Wave { return t.look().WaveOf(*t.latest()) }
	t.begin(record.Phase{Kind: kind, Request: request})
	t.relay.Set(dbrelay.Behaviour{Watch: true, Hold: true})
	t.burst(request, size)
	t.await(longestHoldOfWave+t.record.Requests[request].Alone, 5*glanceEvery, func() bool { return measure().Settled })

	t.look()
	t.latest().Recovery = record.Span{From: t.clock(), To: t.clock()}
	t.relay.Set(dbrelay.Behaviour{Watch: true})
	deadlocked := func() bool { _, found := t.look().Deadlocked(); return found }
	t.await(file.MaxDuration, lookEvery/5, func() bool { return t.sender.Unanswered() == 0 || measure().Frozen && deadlocked() })
	if deadlocked() {
		return measure(), false
	}
	t.relay.Set(dbrelay.Behaviour{})
	waves := measure()
	recovery := t.latest().Recovery
	if well = t.answersAgain(request); well {
		t.latest().Recovery, t.latest().Recovered = recovery, true
	}
	return waves, well
}

// measurePool finds how many connections each request can have in use, and whether twice as many requests deadlock them.
func (t *trial) measurePool() bool {
	t.say("Queueing requests for the database's connections")
	for _, request := range t.look().UserHandlers() {
		size := max(firstWave/3, 2*t.look().PoolSize().Largest.Size)
		if !t.look().PoolSize().Largest.Full {
			size = firstWave
		}
		for range mostWaves {
			w, well := t.wave(record.Queued, request, size)
			e := t.look()
			if !well || e.PoolSize().Unbounded {
				return well
			} else if t.hasShownAll(e, w) {
				break
			}
			if size = max(size, 2*w.Size); !w.Full && !w.Stuck {
				size = max(size, e.LargestWave())
			}
			size = min(size, 2*e.LargestWave())
		}
	}
	return true
}

// hasShownAll reports whether another wave of the same request would add nothing.
func (t *trial) hasShownAll(e *evidence.Evidence, w evidence.Wave) bool {
	all := e.Waves(record.Queued)
	own := stats.Filter(all, func(other evidence.Wave) bool { return other.Request == w.Request })
	if _, sure := e.Stuck(w.Request); sure {
		return true
	}
	lately := slices.ContainsFunc(own[max(0, len(own)-2):], func(other evidence.Wave) bool { return other.Stuck })
	return !lately && w.Full && w.Sent >= 2*w.Size && stats.Count(all, func(other evidence.Wave) bool { return other.Full && other.Size == w.Size }) >= 2
}

// measurePoolAgain fills the pool once more, to see whether the errors have cost it connections.
func (t *trial) measurePoolAgain() bool {
	if t.relay == nil {
		return true
	}
	s := t.look().Shrink()
	if s.Before == 0 || len(t.look().Deaths()) > 0 {
		return true
	}
	t.say("Seeing whether the database's pool is still as large")
	for ; len(s.After) < mostWaves && !s.Whole() && !s.Leaked(); s = t.look().Shrink() {
		if len(s.After) > 0 {
			t.pause(regrowFor)
		}
		if _, well := t.wave(record.QueuedAgain, s.Request, max(firstWave/3, 2*s.Before)); !well {
			return false
		}
	}
	return true
}
