package record

// Exchange is one request to the service, with the steps before it.
type Exchange struct {
	// Request is an index of Record.Requests.
	Request     int
	Sent, Ended Time
	// Status is 0 if there was no answer.
	Status  int
	Failure Failure
}

// Failure is why an exchange that has ended was no success.
type Failure uint8

// The failures. Those before TimedOut come with a status.
const (
	_ Failure = iota
	// Unexpected has another status than the file expects.
	Unexpected
	// Lacks has a body without the text, or an answer without the value, that the file asks for.
	Lacks
	// Expired is a 401, after which the drill logs in again.
	Expired
	// OverQuota is a 429 whose headers say that a quota is spent.
	OverQuota

	TimedOut
	Refused
	// Broken lost its connection before the end of the answer. It has a status if the answer had begun.
	Broken
	UnknownHost
	BadCertificate
	// OutOfSockets is a limit of the machine that sends the load.
	OutOfSockets
	// Left is a client of the drill that hung up on purpose, which is no failure of the service.
	Left
)

// Done reports whether it has ended.
func (e Exchange) Done() bool { return e.Ended != Never }

// Succeeded reports whether it got the answer that the file expects.
func (e Exchange) Succeeded() bool { return e.Done() && e.Failure == 0 }

// Open is the time for which it was unanswered.
func (e Exchange) Open() Span { return Span{e.Sent, e.Ended} }
