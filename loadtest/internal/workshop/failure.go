package workshop

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"headroom/loadtest/internal/shop"
	"headroom/services/platform/problem"
)

// A seenError describes what the shop did wrong.
type seenError struct {
	what string
	// response is the wrong answer, if there was one.
	response *shop.Response
	// hint is set if the cause has nothing to do with the rule that was being tried.
	hint string
	// late is true if slowness alone could cause it, as it cannot cause a second charge or a crash.
	late bool
}

func (e *seenError) Error() string { return e.what }

// A ruleFailure is a rule that was broken.
type ruleFailure struct {
	Rule
	seen *seenError
}

// noAnswer stands for a timeout among the statuses.
const noAnswer = 0

// lateStatuses are the answers that a right solution can give on a machine that is slow enough.
var lateStatuses = []int{
	noAnswer, http.StatusAccepted, http.StatusConflict, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
}

// statusHints has a hint for each answer that a mistake can cause under any rule.
var statusHints = map[int]string{
	noAnswer: "Your code waits for something that never comes. Look for a lock, permit or connection that is not released.",
	http.StatusAccepted: "The order is still pending. Store the answer of the charge, and check that the charge does not use " +
		"a context with a short timeout, such as the one for the wait for a permit.",
	problem.StatusClientLeft: "Your code used a context that was already cancelled. Look at where you call cancel.",
	http.StatusInternalServerError: "Your code returned an error that the service does not know, so the client got a 500. " +
		"To refuse a request, return ErrFull if supplied.go has it, or failsafe-go's bulkhead.ErrFull. To add text to an error, use %w.",
	http.StatusBadGateway: "A call to another service failed. The logged error says why.",
	http.StatusServiceUnavailable: "A limit refused this request, although the load was small. " +
		"Check the size of your limit, and that every return releases the permit. Use defer.",
	http.StatusGatewayTimeout: "The time ran out. Look for a wait that has no limit, or for a short timeout that also covers the work after the wait.",
}

const (
	panicHint           = "Your code panicked. Find the first line of the stack trace that names your file."
	mapHint             = "Two goroutines used a map at the same time. Hold the lock for every read and write of the map."
	pendingHint         = "Resolve must ask the provider, and return the provider's answer."
	openTransactionHint = "Every transaction must commit or roll back. c.db.Tx does that when your function returns."
)

// explain says what happened, shows the answer and the error behind it, and ends with a hint.
func (f *ruleFailure) explain(log *serviceLog) string {
	lines, logged := []string{f.seen.what}, ""
	if r := f.seen.response; r != nil && r.Problem().Detail != "" {
		lines = append(lines, fmt.Sprintf("Answer: %.1000s", bytes.TrimSpace(r.Body)))
		if logged = log.errorOf(*r); logged != "" {
			lines = append(lines, "Logged: "+logged)
		}
	}
	return strings.Join(append(lines, "Hint: "+f.hint(logged)), "\n")
}

func (f *ruleFailure) hint(logged string) string {
	r := f.seen.response
	switch {
	case f.seen.hint != "":
		return f.seen.hint
	case r == nil, r.Err != nil && !os.IsTimeout(r.Err), slices.Contains(f.explains, r.Status), statusHints[r.Status] == "":
		return f.Hint
	}
	return errorHint(r.Status, logged)
}

func errorHint(status int, logged string) string {
	if strings.Contains(logged, "panic") {
		return panicHint
	}
	return statusHints[status]
}

func crashHint(output string) string {
	switch {
	case strings.Contains(output, "concurrent map"):
		return mapHint
	case strings.Contains(output, "goroutine "):
		return panicHint
	}
	return "The service stopped. Its last output is above."
}

// compileHint explains the errors that come from pasting a recipe into the folder, or from a folder that
// an earlier version wrote. It starts a new line.
func compileHint(messages string) string {
	switch {
	case strings.Contains(messages, "order/internal/outcome"):
		return "\nHint: An earlier version of Headroom wrote this folder, and the package outcome is now called settle. " +
			"Import headroom/services/order/internal/settle instead. Then change outcome.Record to settle.Record, " +
			"and outcome.UnlessUnknown to settle.IgnoreUnknownCommit."
	case strings.Contains(messages, "found packages"):
		return "\nHint: Every Go file in this folder needs the same package line as " + supplied + "."
	case strings.Contains(messages, "redeclared"):
		return "\nHint: Two things in this folder have the same name. If you pasted a recipe, rename its New, " +
			"or import the recipe from headroom/services/recipes."
	}
	return ""
}
