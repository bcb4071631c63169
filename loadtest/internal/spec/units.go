package spec

import (
	"slices"
	"strings"
)

// The units that are symbols. Every other unit is the plural of what is counted, such as "connections".
const (
	PerSecond    = "/s"
	Milliseconds = "ms"
	Seconds      = "s"
	// Times is one figure divided by another.
	Times = "×"
	// Share is a part divided by its whole, so 1 is all of it. Reports show it as a percentage.
	Share = "share"
)

// figureUnits goes by the last word of a figure's name. Gates and settings have rules of their own.
var figureUnits = byWord(map[string]string{
	PerSecond: "offered goodput predicted_goodput shed pending failed gateway_timeouts throughput rejected calls ceiling " +
		"connections_opened connections_refused pings",
	Milliseconds:  "p50_ms p95_ms p99_ms shed_p99_ms connect_p95_ms hold_ms wait_ms oldest_ms elapsed_ms statement_ms lock_wait_ms",
	Seconds:       "recovery_s",
	"ms/s":        "block_read_ms",
	"MB":          "memory_mb",
	"cores":       "cpu",
	"state":       "breaker",
	"goroutines":  "goroutines runnable parked in_syscall same_line",
	"threads":     "threads",
	"descriptors": "descriptors",
	"connections": "connections active idle idle_in_transaction lock_waits leak_reports",
	"attempts":    "attempts",
	"commits":     "finished",
	"orders":      "charged_twice",
	"charges":     "unmatched_charges",
	"crashes":     "crashes",
	"waits":       "mutex_waits network_waits",
	"sessions":    "lock_queue",
})

// settingUnits goes by the last word of a setting's name, after a dot or an underscore.
var settingUnits = byWord(map[string]string{
	Milliseconds: "latency timeout wait deadline ttl interval lease recheck backoff linger delay window lifetime threshold alive jitter p99",
	"permits":    "permits",
	"slots":      "slots",
	"threads":    "threads",
})

func byWord(wordsOf map[string]string) map[string]string {
	units := map[string]string{}
	for unit, words := range wordsOf {
		for word := range strings.FieldsSeq(words) {
			units[word] = unit
		}
	}
	return units
}

// Unit is the unit of the figure with this full name, or empty if the name does not tell.
func Unit(figure string) string {
	subject, word := cutLast(figure)
	switch {
	case strings.HasPrefix(figure, "setting."):
		return settingUnit(subject, word)
	case figure == "audit.pending":
		return "orders"
	case word == "limit" || strings.HasSuffix(word, "_in_use"):
		return GateUnit(subject)
	case strings.HasSuffix(word, "_waiting"):
		return "callers"
	}
	return figureUnits[word]
}

func settingUnit(subject, word string) string {
	if strings.HasSuffix(subject, ".pool") && (word == "size" || word == "min_idle") {
		return "connections"
	}
	return settingUnits[word[strings.LastIndex(word, "_")+1:]]
}

// GateUnit says what the slots of a gate, such as order.db, count.
func GateUnit(gate string) string {
	switch service, resource := cutLast(gate); resource {
	case "db", "connections":
		return "connections"
	case "carriers", "executor":
		return "threads"
	case "workers", "sessions", "streams", "summary", "cpu":
		if service == "order" || service == "auth" || service == "tools" {
			return "requests"
		}
	}
	return "calls"
}

// Unit is that of the row's value.
func (row Row) Unit() string {
	switch {
	case len(row.Figures) == 0:
		return ""
	case len(row.Per) == 0:
		return Unit(row.Figures[0])
	case slices.ContainsFunc(row.Figures, func(part string) bool { return !isPartOf(part, row.Per[0]) }):
		return Times
	}
	return Share
}

func isPartOf(part, whole string) bool {
	partSubject, partWord := cutLast(part)
	switch subject, word := cutLast(whole); word {
	case "offered":
		return slices.Contains([]string{"goodput", "shed", "pending", "failed", "gateway_timeouts"}, partWord)
	case "ceiling":
		return partWord == "goodput" || partWord == "throughput"
	case "limit":
		return partSubject == subject && strings.HasSuffix(partWord, "_in_use") || partWord == "lock_waits"
	}
	return false
}

// Unit is that of the claim's figure and its bounds.
func (c Claim) Unit() string {
	var row Row
	for _, r := range c.Measure {
		row.Figures = append(row.Figures, r.Figure)
	}
	for _, r := range c.Per {
		row.Per = append(row.Per, r.Figure)
	}
	return row.Unit()
}

// ParseRow undoes Row.Name.
func ParseRow(name string) Row {
	sum, per, divided := strings.Cut(name, " / ")
	terms := func(sum string) []string { return strings.Split(strings.Trim(sum, "()"), " + ") }
	if !divided {
		return Row{Figures: terms(sum)}
	}
	return Row{Figures: terms(sum), Per: terms(per)}
}

func cutLast(name string) (subject, word string) {
	i := strings.LastIndex(name, ".")
	return name[:max(i, 0)], name[i+1:]
}
