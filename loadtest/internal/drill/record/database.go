package record

import "time"

// Database is what the drill saw of the service's PostgreSQL.
type Database struct {
	// Named is false if the file names none.
	Named bool
	// Pooled is true if a pooler such as PgBouncer stands before it, so that its sessions are not the service's connections.
	Pooled bool
	// Hidden says which sessions could not be read and what to change, and Trouble why a reading failed.
	Hidden, Trouble string
	// Unseen counts the uses of it that may be in no sample, such as sessions that came and went.
	Unseen int
	// MaxConnections is the server's, and Reserved the part of it that an ordinary user cannot have.
	// OwnLimit is that of the user or the database, or 0 if they have none.
	MaxConnections, Reserved, OwnLimit int `json:",omitempty"`
	// Full are the times at which the server had at most one connection left.
	Full []Time `json:",omitempty"`
	// Replicas and GivenMax are the file's replicas and max_connections, or 0.
	Replicas, GivenMax int `json:",omitempty"`
	// Samples are in order of time. They have only their time and their counts.
	Samples []Sample
}

// Sample is the sessions at one moment. It counts those of the programs that have run a statement during the drill.
type Sample struct {
	// At is right to within Took.
	At   Time
	Took time.Duration
	// Programs has the number of sessions of each user and application name.
	Programs []int
	// Waiting have been idle in a transaction for longer than between two statements, and Blocked wait for a lock.
	Waiting, Blocked int
	// Active is when a session last began or ended a statement.
	Active       Time
	Transactions []Transaction
}

// Sessions counts those of all the programs.
func (s Sample) Sessions() (n int) {
	for _, sessions := range s.Programs {
		n += sessions
	}
	return n
}

// Transaction is one that is open.
type Transaction struct {
	Began Time
	// IdleSince is Never while it runs a statement.
	IdleSince Time
	// Statement is its latest, without literals. It is empty if that says nothing of the code, as BEGIN does.
	Statement string
}
