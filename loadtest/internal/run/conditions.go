package run

import (
	"fmt"
	"time"

	"headroom/loadtest/internal/machine"
)

// A busy machine alone is no disturbance: the stack itself may be what keeps it busy.
const (
	busyShare    = 0.90
	outsideShare = 0.25
	maxLag       = 100 * time.Millisecond
)

// conditions are what a variant ran under. Shares of the machine's CPU time go from 0 to 1.
type conditions struct {
	Busy, Outside, Stolen float64
	GeneratorLag          time.Duration
}

// starved reports whether other programs took CPU time that the stack could have used.
func (c conditions) starved() bool {
	return c.Busy >= busyShare && c.Outside >= outsideShare || c.Stolen >= machine.StolenShare
}

// disturbances says why a variant's figures cannot be trusted, if they cannot.
func (c conditions) disturbances(variant string) []string {
	var found []string
	if c.Stolen >= machine.StolenShare {
		found = append(found, fmt.Sprintf("%s: the host of this virtual machine gave %.0f%% of its CPU time to other machines", variant, 100*c.Stolen))
	} else if c.starved() {
		found = append(found, fmt.Sprintf("%s: the machine was %.0f%% busy, and other programs used %.0f%% of it",
			variant, 100*c.Busy, 100*c.Outside))
	}
	if c.GeneratorLag > maxLag {
		found = append(found, fmt.Sprintf("%s: k6, the load generator, could not keep up, and sent 5%% of requests at least %d ms late",
			variant, c.GeneratorLag.Milliseconds()))
	}
	return found
}
