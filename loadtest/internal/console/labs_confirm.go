package console

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"

	"headroom/loadtest/internal/live"
	"headroom/services/platform/problem"
)

// aboutHeader comes with a question, and identifies the run, mystery or hold that it is about.
const aboutHeader = "Headroom-About"

var errTerminalRun = errors.New("somebody is running a lab from a terminal, and this page cannot stop it; wait until it has finished")

// ask guards a request that would end somebody's lab run, mystery or hold. The caller holds changing.
//
// A client that wants to be asked sends ?agreed=, and is refused with 428 and a question. It then sends
// the question's aboutHeader as agreed. So a yes cannot end another activity that began meanwhile, even
// one of the same lab or seed. A client that sends no agreed is never asked.
func (c *console) ask(w http.ResponseWriter, r *http.Request) error {
	question, about := c.endingQuestion()
	if query := r.URL.Query(); question == "" || !query.Has("agreed") || query.Get("agreed") == about {
		return nil
	}
	w.Header().Set(aboutHeader, about)
	return problem.New(http.StatusPreconditionRequired, "%s", question)
}

// makeRoom is ask for a request that needs the stack to itself. After a yes, it ends the activity.
func (c *console) makeRoom(w http.ResponseWriter, r *http.Request) error {
	if err := c.ask(w, r); err != nil || !r.URL.Query().Has("agreed") {
		return err
	}
	if activity := live.Current(c.Dir); activity != nil && activity.Kind == live.KindRun && c.running() == nil {
		return refusal(errTerminalRun)
	}
	if r.URL.Query().Get("agreed") == "" {
		return nil // there was nothing to ask about
	}
	c.stopLoad()
	c.stopRun()
	_, err := live.StopCurrent(r.Context(), c.Dir)
	return refusal(err)
}

// endingQuestion is empty if nothing of value would be lost.
func (c *console) endingQuestion() (question, about string) {
	if r := c.running(); r != nil {
		return fmt.Sprintf("The lab %s is running. If you go on, it stops and has no result.", r.lab.Name), r.id
	}
	activity := live.Current(c.Dir)
	if activity == nil {
		return "", ""
	}
	// Each lease has its own URL, which is a secret.
	about = fmt.Sprintf("%x", sha256.Sum256([]byte(activity.URL)))
	switch activity.Kind {
	case live.KindMystery:
		return fmt.Sprintf("Mystery %s is in progress. If you go on, it ends for everyone and its settings are lost.", activity.Lab), about
	case live.KindHold:
		return fmt.Sprintf("Somebody is presenting the lab %s. If you go on, its load ends.", activity.Lab), about
	}
	return "", ""
}
