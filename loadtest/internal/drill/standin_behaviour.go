package drill

import "time"

// behaviour is how a stand-in treats the calls that it holds and those that arrive.
type behaviour struct {
	// delay counts from a call's arrival.
	delay time.Duration
	hangs bool
	// status, if set, is given in place of the dependency's answer.
	status int
}

func normal() behaviour                  { return behaviour{} }
func slow(delay time.Duration) behaviour { return behaviour{delay: delay} }
func hung() behaviour                    { return behaviour{hangs: true} }
func failing(status int) behaviour       { return behaviour{status: status} }

// callEnd is what became of a call.
type callEnd uint8

const (
	callInFlight callEnd = iota
	// callAnswered got the fixed reply or the upstream's answer.
	callAnswered
	// callFailed got the status of a failing stand-in.
	callFailed
	// callHungUp was given up by its caller.
	callHungUp
	// callReleased got a 503, because the drill ended, or because it had hung and so may not reach the upstream.
	callReleased
	// callRefused and callTooLarge met a ceiling of ours, which says nothing about the service.
	callRefused
	callTooLarge
	// callUpstreamDown got a 502, because the upstream gave no answer.
	callUpstreamDown
)

// call is one call from the service to a stand-in. While it is in flight, ended is zero.
type call struct {
	arrived, ended time.Time
	how            callEnd
	// status is 0 if the call got no answer.
	status int
}
