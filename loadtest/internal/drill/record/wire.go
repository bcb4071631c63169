package record

// Wire is what the relay saw between the service and its database. It reads nothing of the protocol, so TLS makes no difference.
type Wire struct {
	// Connections are in the order in which they were opened.
	Connections []Connection
	// Trips are in the order in which they were sent. Only those of the phases that need them are kept.
	Trips []Trip
}

// Connection is one socket of the service's.
type Connection struct {
	// Admitted is when the relay passed it on, and Ready when it had logged in. Either may be Never.
	Opened, Admitted, Ready, Closed Time
}

// Open is the time for which it was there.
func (c Connection) Open() Span { return Span{c.Opened, c.Closed} }

// Trip is a statement or a batch of them, from a connection that has logged in, until the first byte of the answer.
type Trip struct {
	// Connection is an index of Wire.Connections.
	Connection  int
	Sent, Ended Time
	// End is InFlight, Answered, HungUp, or Failed if the relay cut the connection.
	End End
}

// Open is the time for which it was unanswered.
func (t Trip) Open() Span { return Span{t.Sent, t.Ended} }

// The kinds of phase that disturb the database.
const (
	// Queued holds every statement while a burst of one request arrives, and then lets them all go.
	// QueuedAgain does so after errors, to see whether the pool is still as large.
	Queued      Kind = "queued"
	QueuedAgain Kind = "queued again"
	// FrozenAlone and Cut have no load but the health route. Frozen has the usual load.
	FrozenAlone Kind = "hung, no load"
	Frozen      Kind = "hung, with load"
	Cut         Kind = "cut"
	// Breaking cuts the connections of some statements.
	Breaking Kind = "failing statements"
)
