package experiment

import (
	"context"
	"fmt"
	"time"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spring"
	"headroom/services/labkit/harness/jdk"
	"headroom/services/labkit/harness/procgroup"
)

// The conditions of Pinning. The number of carriers is fixed, so that the result is the same on any machine.
const (
	Carriers     = 2
	QuoteRate    = 100
	QuoteLatency = 100 * time.Millisecond
	QuoteWindow  = 5 * time.Second
)

// The releases that Pinning compares. Since JDK 24, synchronized does not pin.
const (
	OldJDK = 21
	NewJDK = 25
)

// Quoted is a variant of Pinning. Its figures are from the time in which payment was slow.
type Quoted struct {
	Name    string  `json:"name"`
	JDK     int     `json:"jdk"`
	Goodput float64 `json:"goodput"`
	// Failed counts the requests that got an error, or no answer at all.
	Failed int `json:"failed"`
	// Calls are those that payment answered.
	Calls       int      `json:"calls"`
	CallsAtOnce int      `json:"calls_at_once"`
	HealthP95   *float64 `json:"health_p95_ms"`
	// Pins counts JFR's events from inside the lock.
	Pins int `json:"pins"`
}

const onNewJDK = "synchronized-25"

var pinVariants = []variant[Quoted]{
	{"synchronized-21", "synchronized", "On JDK 21, the calls inside synchronized pin, and only one runs on each carrier", pinned},
	{onNewJDK, "synchronized", "On JDK 25 or newer, the same code does not pin, and serves at least 90% of the load", notPinned},
	{"lock-21", "", "On JDK 21, a ReentrantLock does not pin, and serves at least 90% of the load", notPinned},
}

// FindJDK takes OldJDK or NewJDK. Any later release can stand for the new one.
func FindJDK(release int) (jdk.JDK, error) {
	for _, java := range jdk.All() {
		if min(java.Major, NewJDK) == release {
			return java, nil
		}
	}
	return jdk.JDK{}, fmt.Errorf("this experiment needs a JDK %d. In a checkout, 'make spring-pinning' installs one. Or set JAVA_HOME to yours", release)
}

// Pinning makes a remote call under a lock for each key: in synchronized on both JDKs, and with the fix on the old one.
func Pinning(ctx context.Context, progress func(line string)) (*Result[Quoted], error) {
	older, err := FindJDK(OldJDK)
	if err != nil {
		return nil, err
	}
	newer, err := FindJDK(NewJDK)
	if err != nil {
		return nil, err
	}
	return run(ctx, "pinning", pinVariants, progress, func(group *procgroup.Group, program spring.Program, v variant[Quoted]) (Quoted, error) {
		if program.JDK = older; v.name == onNewJDK {
			program.JDK = newer
		}
		return measureQuotes(ctx, group, program, v)
	})
}

// enoughCalls is a fifth of what pinned carriers can make. Fewer say nothing either way.
const enoughCalls = int(Carriers * QuoteWindow / QuoteLatency / 5)

// pinned allows for the calls at the window's two ends, which can be counted on one side only.
func pinned(q Quoted) (result.Verdict, string) {
	switch {
	case q.CallsAtOnce > Carriers:
		return result.Refuted, fmt.Sprintf("%d calls were open at once, on %d carriers.", q.CallsAtOnce, Carriers)
	case q.Calls < enoughCalls || q.Failed > 0:
		return troubled(q)
	case q.Pins < q.Calls-2*Carriers:
		return result.Refuted, fmt.Sprintf("JFR counted only %d pins for %d calls.", q.Pins, q.Calls)
	}
	return result.Confirmed, ""
}

func notPinned(q Quoted) (result.Verdict, string) {
	switch {
	case q.Pins > 0:
		return result.Refuted, fmt.Sprintf("JFR counted %d pins inside the lock.", q.Pins)
	case q.Calls < enoughCalls || q.Failed > 0:
		return troubled(q)
	case q.CallsAtOnce <= Carriers:
		return result.Refuted, fmt.Sprintf("Only %d calls were open at once.", q.CallsAtOnce)
	case q.Goodput < 0.9*QuoteRate:
		return result.Inconclusive, fmt.Sprintf("Nothing pinned, but only %.0f of %d requests a second succeeded. Try a quieter machine.", q.Goodput, QuoteRate)
	}
	return result.Confirmed, ""
}

func troubled(q Quoted) (result.Verdict, string) {
	return result.Inconclusive, fmt.Sprintf("Payment answered %d calls, and %d requests failed. Try a quieter machine.", q.Calls, q.Failed)
}
