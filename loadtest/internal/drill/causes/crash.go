package causes

import (
	"fmt"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

var crash = cause{
	name: "crash", check: "Staying up", title: "The service crashes when %s misbehaves",
	suspects: suspects{
		golang: [2]string{"A panic in a goroutine that the handler starts, often a nil response after an error, or log.Fatal", "Return the error, and recover in goroutines of your own"},
		spring: [2]string{"An OutOfMemoryError from waiting requests, or a liveness probe that depends on the dependency", "Limit the calls, and probe /livez"},
		node:   [2]string{"A rejected promise or an error event that nothing handles", "Await each call inside try and catch, and listen for error on streams and pools"},
		python: [2]string{"A worker that its master kills after a timeout, or sys.exit in a handler", "Give the call a timeout under the worker's, and raise an HTTP error"},
	},
	needsErrors: true,
	rule: func(t *trial) ruling {
		deaths := t.Deaths()
		if len(deaths) > 0 {
			return died(t, deaths)
		}
		for _, p := range t.Probes {
			if _, hit := t.Hit(p); hit && t.Exchanges[p.Exchange].Failure == record.Broken && t.Exchanges[p.Exchange].Status == 0 {
				return leftWithoutAnswer(t, p)
			}
		}
		if len(t.PhasesOf(record.Failing)) == 0 {
			return notDecided("%s", t.stopped())
		}
		failed := stats.Count(t.Calls, func(c record.Call) bool { return c.End == record.Failed })
		if failed == 0 {
			return notDecided("No call reached %s while it failed.", t.Dependency)
		}
		return sound("The service stayed up while %s was slow, hung, and failed %s.", t.Dependency, counted(failed, "call"))
	},
	ofDatabase: func(t *trial) ruling {
		if deaths := t.Deaths(); len(deaths) > 0 {
			return died(t, deaths)
		} else if len(t.PhasesOf(record.Cut)) == 0 {
			return notDecided("%s", t.stopped())
		}
		return sound("The service stayed up while the database was slow, hung, and cut its connections.")
	},
	chart: func(t *trial) chart {
		everything := t.everyRequest()
		return chart{
			title: "Requests that were answered, and requests that found no service", unit: "per second", rates: true,
			caption: "While the process is gone, every request loses its connection or is refused one.",
			lines: []line{
				t.endings(everything, answeredLine, func(x record.Exchange) bool { return x.Status != 0 }),
				t.endings(everything, unreachableLine, func(x record.Exchange) bool { return x.Status == 0 }),
			},
		}
	},
}

// leftWithoutAnswer is for a request that lost its connection and took no other with it. A proxy may pass a dropped connection on.
func leftWithoutAnswer(t *trial, p record.Probe) ruling {
	rule := notDecided
	if p.Fault == record.Drop {
		rule = notTested
	}
	return rule("When %s, the service closed the connection of %s with no answer. No other request was lost, so the drill cannot tell a worker that died from a handler that gave up. Its log should say which.",
		t.Doing(p.From), t.Named(p.Request))
}

func died(t *trial, deaths []evidence.Death) ruling {
	first, last := deaths[0], deaths[len(deaths)-1]
	text := fmt.Sprintf("When %s, the service lost %s at one moment and closed their calls, as it does when one of its processes ends.", t.Doing(first.At), counted(first.Lost, "open request"))
	if first.Refused > 0 {
		text = fmt.Sprintf("The service went down when %s: %s lost, and %s refused.", t.Doing(first.At), counted(first.Lost, "open request"), counted(first.Refused, "new connection"))
		if first.Down != record.Never {
			text += fmt.Sprintf(" It answered again after %s.", spoken(first.Down))
		}
	}
	if len(deaths) > 1 {
		text += fmt.Sprintf(" That happened %d times in all.", len(deaths))
	}
	if last.Down == record.Never {
		text += fmt.Sprintf(" It was still down %s later.", spoken(t.To-last.At))
	}
	const around = 4 * time.Second
	return faulty(record.Span{From: first.At - around, To: min(t.To, first.At+min(first.Down, t.To)+around)}, nil, text+" Its log, or its supervisor's, should say why.",
		fmt.Sprintf("Every request that is under way in that process is lost, also those that never call %s. All replicas get the same answers, so they go down together.", t.Subject()))
}
