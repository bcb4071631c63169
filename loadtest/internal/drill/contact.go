package drill

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
)

const (
	// startWithin is the wait for a server error to pass: a service may be unhealthy until it finds our listener.
	startWithin = 16 * time.Second
	// mistakeWithin is the shorter wait after an answer that time seldom mends, such as a 404.
	mistakeWithin = 2 * time.Second
	// firstAnswerWithin is how long one healthy request may take.
	firstAnswerWithin = 40 * time.Second
	tryAgainAfter     = 400 * time.Millisecond
)

// passing reports whether a failure is one that a cold or an overloaded service gives.
func passing(status int, failure record.Failure) bool {
	return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests ||
		failure == record.Broken || status == 0 && (failure == 0 || failure == record.TimedOut)
}

func triesFor(status int, failure record.Failure) time.Duration {
	if passing(status, failure) {
		return startWithin
	}
	return mistakeWithin
}

// makeContact logs in, and sends each request alone until it succeeds. So a mistake in the file is found before any load.
func (r *runner) makeContact() error {
	r.say("Sending each request alone, to learn what it calls")
	began := r.clock()
	for failed, ok := r.sender.LogIn(); !ok && r.ctx.Err() == nil; failed, ok = r.sender.LogIn() {
		// A wrong password is not tried again, since that may lock the account.
		if !passing(failed.Status, failed.Failure) || r.clock()-began > startWithin {
			fate := evidence.Fates([]record.Exchange{{Status: failed.Status, Failure: failed.Failure}})
			return fmt.Errorf("the login fails: %s %s%s. %s", failed.Method, failed.URL, strings.TrimPrefix(fate, "1"), r.explain(failed, began))
		}
		r.pause(2 * tryAgainAfter)
	}
	for request := range r.requests {
		var tries []record.Exchange
		for began = r.clock(); r.ctx.Err() == nil; r.pause(tryAgainAfter) {
			x := r.answer(r.sender.One(request), firstAnswerWithin)
			if tries = append(tries, x); x.Succeeded() {
				r.record.Requests[request].Alone = x.Open().Length()
				break
			} else if tried := r.clock() - began; tried > triesFor(x.Status, x.Failure) || tried > mistakeWithin && r.upstreamIsWrong(began) {
				return r.failing("sent one at a time", tries, began)
			}
		}
	}
	return nil
}
