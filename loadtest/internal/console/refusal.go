package console

import (
	"errors"
	"net"
	"net/http"
	"strings"

	"headroom/loadtest/internal/live"
	"headroom/services/platform/problem"
)

// A silentError names the services that did not answer a change.
type silentError []string

func (e silentError) Error() string {
	return strings.Join(e, " and ") + " did not answer, and may still have the old settings"
}

// refusal gives the user an error that is about the state of the stack, and no fault of ours. Where
// package live names a command, it names the page's button.
func refusal(err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	switch busy, isBusy := errors.AsType[live.BusyError](err); {
	case errors.Is(err, live.ErrSecret):
		text = "a mystery is on: give your answer first, or end the mystery with Reset"
	case isBusy && busy.Kind == live.KindRun:
		text = "the lab " + busy.Lab + " is running; wait until it ends"
	case isBusy:
		text = "another load is using this stack; end it with Reset"
	}
	return problem.New(http.StatusConflict, "%s", text)
}

// whyStopped says in one line why a load failed. What follows the first line is k6's log.
func whyStopped(err error) string {
	if _, unanswered := errors.AsType[net.Error](err); unanswered {
		return "auth did not answer when the load needed to sign in" // the only call that is made before k6 starts
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
