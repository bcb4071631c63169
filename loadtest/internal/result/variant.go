package result

// Variant is one configuration under the lab's load. Its Traffic repeats that of the first stream
// in the first window.
type Variant struct {
	Name  string `json:"name"`
	Role  string `json:"role"` // broken, tempting or fixed
	Title string `json:"title"`
	Traffic
	// Settings are those in which this variant differs from another of the lab.
	Settings map[string]string `json:"settings"`
	Windows  []Window          `json:"windows"`
	// Violations are the money rules that the audit found broken.
	Violations []string `json:"violations,omitempty"`
	// Unaudited is true if the variant ended before its audit.
	Unaudited bool `json:"unaudited,omitempty"`
	// Unfinished is set if a step failed for which the machine may be to blame. It says what happened.
	Unfinished string `json:"unfinished,omitempty"`
	// Crash names a service that died under the load, and has the end of its log.
	Crash string `json:"crash,omitempty"`
	// CrashedAt is when that was noticed, in seconds from the start of the load.
	CrashedAt *float64 `json:"crashed_at_s,omitempty"`
	// Expected is "lost_money" or "crash" for a variant that is meant to show it. Its Violations or its
	// Crash then refute nothing.
	Expected string `json:"expected,omitempty"`
	// Evidence is what was found inside the service, such as a goroutine dump.
	Evidence []Evidence `json:"evidence,omitempty"`
	// Observation is the whole stack late in the first window, and Diagnosis what that shows.
	Observation *Observation `json:"observation,omitempty"`
	Diagnosis   *Diagnosis   `json:"diagnosis,omitempty"`
	// OutsideCPU is the share of the machine, 0 to 1, that other programs used over the variant's life.
	OutsideCPU     float64 `json:"outside_cpu"`
	GeneratorLagMS float64 `json:"generator_lag_ms"`
	// Conditions has the readings from which a disturbance is judged. Older results have none.
	Conditions Conditions `json:"conditions,omitzero"`
	// StalledMS is the most time that a window lost to stalls. Stall describes them if that was too much.
	StalledMS float64  `json:"stalled_ms"`
	Stall     string   `json:"stall,omitempty"`
	Timeline  []Series `json:"timeline,omitempty"`
	// Counts has every request that ended during the load, in a window or not.
	Counts []Count `json:"counts,omitempty"`
}

// Count is how the requests of one stream ended in one stretch of the load. A stretch lies wholly
// inside a window or wholly outside it.
type Count struct {
	Stream  string  `json:"stream"`
	From    float64 `json:"from_s"`
	To      float64 `json:"to_s"`
	Good    int     `json:"good,omitempty"`
	Shed    int     `json:"shed,omitempty"`
	Pending int     `json:"pending,omitempty"`
	Failed  int     `json:"failed,omitempty"`
}

// Traffic is what one stream of requests got in one window. Rates are per second, and a request
// belongs to the window in which it ended. The percentiles cover every request that was not shed.
type Traffic struct {
	Offered          float64  `json:"offered"`
	Goodput          float64  `json:"goodput"`
	PredictedGoodput *float64 `json:"predicted_goodput"`
	P50MS            *float64 `json:"p50_ms"`
	P95MS            *float64 `json:"p95_ms"`
	P99MS            *float64 `json:"p99_ms"`
	Shed             float64  `json:"shed"`    // answered 503, or refused by an MCP tool
	Pending          float64  `json:"pending"` // answered 202
	Failed           float64  `json:"failed"`  // late, wrong, or any other error
	ShedP99MS        *float64 `json:"shed_p99_ms"`
}

// Window is a measured stretch of one variant's run, in seconds from the start of the load.
type Window struct {
	Name    string   `json:"name"`
	From    float64  `json:"from_s"`
	To      float64  `json:"to_s"`
	Streams []Stream `json:"streams"`
	// Gates are those that the lab watches.
	Gates []Gate `json:"gates"`
	// Figures has the further figures that the lab shows, by the names that claims use.
	Figures []Figure `json:"figures,omitempty"`
	// GeneratorLagMS is how late k6 sent one request in twenty, in the window or up to its end.
	GeneratorLagMS float64 `json:"generator_lag_ms,omitempty"`
}

// Stream is the traffic of one named part of the load.
type Stream struct {
	Name string `json:"name"`
	// Users is the size of a closed loop, whose offered rate is that at which its requests ended.
	Users int `json:"users,omitempty"`
	// Arrivals says how an open loop is random or ramped, if it is. Its offered rate counts what was scheduled.
	Arrivals string `json:"arrivals,omitempty"`
	Traffic
}

// Gate is the state of one scarce resource over a window.
type Gate struct {
	Name        string   `json:"name"`  // service and resource, such as order.db
	Limit       int      `json:"limit"` // 0 is unlimited
	PeakInUse   int      `json:"peak_in_use"`
	PeakWaiting int      `json:"peak_waiting"`
	HoldMS      *float64 `json:"hold_ms"` // mean
	WaitMS      *float64 `json:"wait_ms"` // mean
	// Unmeasured is true if the service gave no metrics in the window, so that the zeros mean nothing.
	Unmeasured bool `json:"unmeasured,omitempty"`
	// Sampled is true if the peaks are only the highest readings, and a higher one may lie between two.
	Sampled bool `json:"sampled,omitempty"`
}

// Figure is one named measurement.
type Figure struct {
	Name  string   `json:"name"`
	Label string   `json:"label"`
	Value *float64 `json:"value"`
	// Unit is as in Claim.
	Unit string `json:"unit,omitempty"`
}

// Series is one line of one chart. Series of all variants that name the same chart share its axes.
type Series struct {
	Chart string `json:"chart"` // such as "checkout: requests"
	Name  string `json:"name"`  // such as "goodput"
	Unit  string `json:"unit"`  // "/s", "ms", or what is counted, such as "connections"
	// Reference marks a line to compare against, such as the offered load or a limit.
	Reference bool `json:"reference,omitempty"`
	// Values[i] covers the Step seconds that end at (i+1) × Step.
	Step   float64    `json:"step_s"`
	Values []*float64 `json:"values"`
}

// Evidence is preformatted text, with the most telling lines first.
type Evidence struct {
	Title string `json:"title"`
	Text  string `json:"text"`
	// LockQueue is what Text draws, if that is a lock queue.
	LockQueue *LockQueue `json:"lock_queue,omitempty"`
}
