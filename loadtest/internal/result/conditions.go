package result

// Conditions are what the machine did around a load. Times are in seconds from the start of the load,
// so those before it are negative.
type Conditions struct {
	// CPU is in order of time.
	CPU    []CPUReading `json:"cpu"`
	Stalls []Stall      `json:"stalls,omitempty"`
}

// A CPUReading says how much of the machine the run has had to do without since the first reading. The
// unit is one second of all the cores, so the rise between two readings ÷ the time between them is a share.
type CPUReading struct {
	At float64 `json:"at_s"`
	// Outside is what other programs used. It includes Stolen, which a hypervisor gave to other machines.
	Outside float64 `json:"outside_s"`
	Stolen  float64 `json:"stolen_s,omitempty"`
	// Throttled is the time in which a container ran into its CPU limit.
	Throttled float64 `json:"throttled_s,omitempty"`
}

// A Stall is a stretch in which a program did not run.
type Stall struct {
	Program string  `json:"program"` // lab or k6
	At      float64 `json:"at_s"`
	Seconds float64 `json:"seconds"`
}

// OutsideCPU is the share of the machine that other programs used from the first reading to the last.
func (c Conditions) OutsideCPU() float64 {
	if len(c.CPU) == 0 {
		return 0
	}
	first, last := c.CPU[0], c.CPU[len(c.CPU)-1]
	if last.At <= first.At {
		return 0
	}
	return max(0, last.Outside-first.Outside) / (last.At - first.At)
}
