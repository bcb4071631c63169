package console

import (
	"errors"
	"fmt"
	"net/http"

	"headroom/loadtest/internal/live"
	"headroom/services/platform/problem"
)

// askFirst guards a request that would end somebody's lab run, mystery or hold. The caller holds changing.
//
// A client that wants to be asked sends ?agreed=, and is refused with 428 and a question. It then
// sends that question as agreed, and the activity ends. The question names the activity, so a yes
// cannot end another one that began meanwhile. A client that sends no agreed is never asked.
func (c *console) askFirst(r *http.Request) error {
	if !r.URL.Query().Has("agreed") {
		return nil
	}
	question, err := c.endingQuestion()
	if question == "" {
		return refusal(err)
	}
	if r.URL.Query().Get("agreed") != question {
		return problem.New(http.StatusPreconditionRequired, "%s", question)
	}
	c.stopLoad()
	c.stopRun()
	_, err = live.StopCurrent(r.Context(), c.Dir)
	return refusal(err)
}

// endingQuestion is empty if nothing of value would be lost.
func (c *console) endingQuestion() (string, error) {
	if r := c.running(); r != nil {
		return fmt.Sprintf("The lab %s is running. If you go on, it stops and has no result.", r.lab.Name), nil
	}
	switch activity := live.Current(c.Dir); {
	case activity == nil:
	case activity.Kind == live.KindMystery:
		return fmt.Sprintf("Mystery %s is in progress. If you go on, it ends and its settings are lost.", activity.Lab), nil
	case activity.Kind == live.KindHold:
		return fmt.Sprintf("Somebody is presenting the lab %s. If you go on, its load ends.", activity.Lab), nil
	case activity.Kind == live.KindRun:
		return "", errors.New("somebody is running a lab from a terminal, and this page cannot stop it; wait until it has finished")
	}
	return "", nil
}
