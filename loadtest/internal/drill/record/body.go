package record

// The phases in which answers are sent slowly.
const (
	// Streaming sends the start of each answer at once, and the rest over the phase's Delay.
	Streaming Kind = "slow bodies"
	// Leaving has some of the drill's clients hang up while their calls are in flight.
	Leaving Kind = "clients leave"
	// AfterLeaving repeats the first Slow, to see whether as many calls still fit.
	AfterLeaving Kind = "slow after clients left"
)

// A BodyProbe is one request that was sent alone, and the answer to one of its calls stopped half way.
// Its samples were read after that.
type BodyProbe struct {
	Probe
	// Stalled is when the last byte was sent. It is 0 if the answer had no body, or the service did not stay for it.
	Stalled Time
}
