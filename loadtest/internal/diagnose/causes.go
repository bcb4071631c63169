package diagnose

import "slices"

// A Cause is one of the reasons that a diagnosis can give. The names are a public contract.
type Cause struct {
	Name    string `json:"name"`
	Meaning string `json:"meaning"`
	// Lab is the one that teaches it.
	Lab string `json:"lab,omitempty"`
}

// The causes.
var (
	Healthy            = Cause{"healthy", "Requests succeed, and nothing has run out", ""}
	CannotTell         = Cause{"cannot_tell", "What it could see shows neither health nor a cause", ""}
	CallInTransaction  = Cause{"call_in_transaction", "Connections are held while a dependency is called", "tx-scope"}
	HeldByStream       = Cause{"held_by_stream", "Connections are held while an answer is streamed", "streaming"}
	PoolDeadlock       = Cause{"pool_deadlock", "Those who hold a connection wait for another", "pool-deadlock"}
	ConnectionLeak     = Cause{"connection_leak", "Requests have ended and kept their connections", "leak"}
	LockContention     = Cause{"lock_contention", "Connections wait for a row lock", "pool-size"}
	LockQueue          = Cause{"lock_queue", "Queries queue for a table's lock, behind one long transaction", "migration-lock"}
	PoolTooSmall       = Cause{"pool_too_small", "The queries need more connections than there are", "two-pools"}
	CallUnderLock      = Cause{"call_under_lock", "A mutex is held while a dependency is called", "lock-io"}
	TooFewWorkers      = Cause{"too_few_workers", "Every worker is waiting for something that is not full", "workers"}
	ConnectionLimit    = Cause{"connection_limit", "No more client connections are accepted", "accept-queue"}
	SharedLimit        = Cause{"shared_limit", "One slow thing has taken a limit that several share", "bulkhead"}
	SlowDependency     = Cause{"slow_dependency", "A bulkhead's permits ÷ the call's time is less than the demand", "bulkhead"}
	TooLittleHeadroom  = Cause{"too_little_headroom", "A bulkhead is large enough for the average demand, but not for its bursts", "bursts"}
	ProviderOverloaded = Cause{"provider_overloaded", "A provider is sent more calls than it can work on", "bulkhead"}
	RetryStorm         = Cause{"retry_storm", "Retries keep a provider overloaded", "retry-storm"}
	HungDependency     = Cause{"hung_dependency", "Calls that never end hold every permit", "breaker"}
	FailingDependency  = Cause{"failing_dependency", "A dependency fails or times out, with no queue", "breaker"}
	CPUSaturated       = Cause{"cpu_saturated", "There is more work than cores", "cpu-bound"}
	BlockedThreads     = Cause{"blocked_threads", "Calls block OS threads", "threads"}
	ServiceDown        = Cause{"service_down", "A service or PostgreSQL does not answer", ""}
)

// Causes lists them all.
var Causes = slices.Concat([]Cause{Healthy, CannotTell}, Faults, []Cause{ConnectionLeak, HeldByStream, TooLittleHeadroom})

// Faults lists the causes that a guess at a mystery may name. A mystery has no leak, bursts or streamed answers.
var Faults = []Cause{
	CallInTransaction, PoolDeadlock, LockContention, LockQueue, PoolTooSmall, CallUnderLock, TooFewWorkers, ConnectionLimit,
	SharedLimit, SlowDependency, ProviderOverloaded, RetryStorm, HungDependency, FailingDependency, CPUSaturated, BlockedThreads, ServiceDown,
}
