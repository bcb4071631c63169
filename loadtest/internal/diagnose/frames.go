package diagnose

import "headroom/loadtest/internal/result"

// A gate's metrics describe only holds that have ended, so the goroutine profile is what shows a holder
// that is stuck. These are the only functions that a diagnosis knows by name, and a test finds each in a
// running order. After a rename, add the name and keep the others, which saved results have.
var (
	// lending is on a goroutine's stack once for each connection that it holds or waits for.
	lending = []string{"connpool.(*Pool).lend", "dbpool.(*Pool).lend", "dbpool.(*Pool).Use"}
	// sending is on it during a call to a dependency.
	sending = []string{"outbound.(*Permit).Send"}
	// streaming is on it while it waits for the next piece of a dependency's answer.
	streaming = []string{"outbound.(*Stream).Read"}
)

func wantsSecondConnection(at result.Stack) bool { return frames(at, lending) > 1 }

func callsWithConnection(at result.Stack) bool {
	return frames(at, lending) > 0 && frames(at, sending) > 0
}

func streamsWithConnection(at result.Stack) bool {
	return frames(at, lending) > 0 && frames(at, streaming) > 0
}

func frames(at result.Stack, names []string) (n int) {
	for _, name := range names {
		n = max(n, at.Calls(name))
	}
	return n
}

func (s stack) goroutines(are func(result.Stack) bool) (n float64) {
	for _, at := range s.Stacks {
		if are(at) {
			n += float64(at.Count)
		}
	}
	return n
}
