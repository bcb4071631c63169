package drill

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/reach"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/secret"
	"headroom/loadtest/internal/drill/send"
	"headroom/loadtest/internal/drill/standin"
	"headroom/loadtest/internal/stats"

	"github.com/jackc/pgx/v5/pgconn"
)

// failing describes a request that fails with no dependency disturbed. log has its exchanges since a time.
func (r *runner) failing(how string, log []record.Exchange, since record.Time) error {
	request, failed := r.requests[log[0].Request], stats.Filter(log, func(x record.Exchange) bool { return !x.Succeeded() })
	first := r.sender.FirstFailure(log[0].Request)
	step := fmt.Sprintf("%s %s", cmp.Or(first.Method, request.Method), cmp.Or(first.URL, request.URL))
	return fmt.Errorf("the baseline fails: %s, with no dependency disturbed, %d of %d %q requests failed at %s: %s. %s",
		how, len(failed), len(log), request.Name, step, evidence.Fates(failed), r.explain(first, since))
}

// explain shows a failure, and names its likeliest cause.
func (r *runner) explain(failed send.Example, since record.Time) (text string) {
	if failed.Body != "" {
		text = fmt.Sprintf("The first answer was: %s\n", failed.Body)
	}
	if failed.Status != 0 {
		if ours := r.standInTrouble(since); ours != "" {
			return text + ours
		}
	}
	if stuck := r.stuckPool(); stuck != "" && passing(failed.Status, failed.Failure) {
		return text + stuck
	}
	if failed.Status < http.StatusInternalServerError {
		return text + r.advice(failed)
	}
	if uncalled := cmp.Or(r.relayUnused(), r.uncalled(0)); uncalled != "" {
		return text + "If this request needs it, the cause is that " + uncalled + ". Otherwise read the service's log"
	}
	return text + "Check that the service accepts the dependency's reply, that no breaker is still open, and that the rate is not too high. Its log should say which"
}

func (r *runner) advice(failed send.Example) string {
	switch status := failed.Status; {
	case failed.Failure == record.Refused && r.relay != nil:
		return cmp.Or(r.elsewhere(failed.URL), "The connection was refused, so nothing listens there. Start the service, or correct the URL's port. "+
			"If it ended when --stand-by did, it does not survive the loss of its database connections, as in a failover: mend that first")
	case failed.Failure == record.Refused:
		return cmp.Or(r.elsewhere(failed.URL), "The connection was refused, so nothing listens there. Start the service, or correct the URL's port")
	case failed.Failure == record.UnknownHost:
		return "No such host was found. Correct the URL"
	case failed.Failure == record.BadCertificate:
		return "The service " + failed.Detail
	case failed.Failure == record.OutOfSockets:
		return "This machine is out of sockets. Raise ulimit -n, or lower the rate"
	case failed.Failure == record.Broken:
		return fmt.Sprintf("The error was: %s. Check that the URL's scheme and port are the service's, and read its log", failed.Detail)
	case failed.Failure == record.Lacks:
		return fmt.Sprintf("It has %s", failed.Detail)
	case status == 0:
		return "No answer came in time. If a rate is given, lower it or leave it out. Otherwise read the service's log"
	case status < http.StatusMultipleChoices:
		return fmt.Sprintf("If %d is a success, add it to expect", status)
	case status < http.StatusBadRequest:
		return fmt.Sprintf("That is %s, and the drill follows none. If it is the success, add expect: %d. If it leads to a login page, %s",
			cmp.Or(failed.Detail, "a redirect"), status, r.loginAdvice())
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		if slices.ContainsFunc(r.Login, func(step file.Step) bool { return step.URL == failed.URL }) {
			return "Check the user and the password. A form may also need a CSRF token, which an earlier step of login can save"
		}
		return "Check the request's credentials, or " + r.loginAdvice() + ". A form may also need a CSRF token, which a step under before can save"
	case status == http.StatusConflict:
		return "If each request needs a key or a name of its own, write " + file.Fresh + " in its place"
	case status == http.StatusTooManyRequests:
		return "If that is a rate limit, raise it for the drill. Otherwise lower the rate"
	}
	return "Correct the request's URL, method, headers or body"
}

func (r *runner) loginAdvice() string {
	if len(r.Login) == 0 {
		return "add login"
	}
	return "check that the request sends what login saves, and that the login's password is right: a form often answers a wrong one with a redirect"
}

func (r *runner) elsewhere(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return reach.Elsewhere(r.ctx, u.Hostname(), portOf(u))
}

func explainDatabase(ctx context.Context, database *pgconn.Config, err error) error {
	if advice := reach.Elsewhere(ctx, database.Host, fmt.Sprint(database.Port)); advice != "" {
		return fmt.Errorf("%w\n%s", err, advice)
	}
	return err
}

// upstreamIsWrong reports whether every call to an upstream has failed in a way that time seldom mends.
func (r *runner) upstreamIsWrong(since record.Time) bool {
	return slices.ContainsFunc(r.standIns, func(s *standin.StandIn) bool {
		calls := s.Calls(since)
		return len(calls) > 0 && s.Trouble() != "" && !slices.ContainsFunc(calls, func(c record.Call) bool {
			return c.End != record.UpstreamDown && (c.Status < http.StatusMultipleChoices || passing(c.Status, 0))
		})
	})
}

// standInTrouble is a failure on our side of a dependency, which would explain the service's.
func (r *runner) standInTrouble(since record.Time) string {
	for _, s := range r.standIns {
		calls := s.Calls(since)
		switch {
		case stats.Share(calls, func(c record.Call) bool {
			return c.End == record.UpstreamDown || c.Status >= http.StatusMultipleChoices
		}) > 0.1 && s.Trouble() != "":
			if advice := r.elsewhere(s.Upstream); advice != "" {
				return fmt.Sprintf("The upstream of %s cannot be reached. %s", s.Name, advice)
			}
			return fmt.Sprintf("The upstream of %s %s", s.Name, secret.HideLikely(r.Secrets.Hide(s.Trouble())))
		case stats.Share(calls, func(c record.Call) bool { return c.End == record.TooLarge }) > 0.1:
			return fmt.Sprintf("The calls to %s have bodies over the ceiling of %d bytes. Send a smaller request", s.Name, standin.MaxCallBody)
		}
	}
	return ""
}

// uncalled describes a dependency that has had no call since a time, if there is one.
func (r *runner) uncalled(since record.Time) string {
	for _, s := range r.standIns {
		if len(s.Calls(since)) == 0 {
			return fmt.Sprintf("dependency %s was never called. Point the service's URL for it at http://%s and restart the service", s.Name, s.Dependency.Listen)
		}
	}
	return ""
}

// relayUnused says so if the service has not connected to the relay.
func (r *runner) relayUnused() string {
	if r.relay == nil || len(r.relay.Log().Connections) > 0 {
		return ""
	}
	return fmt.Sprintf("nothing connected to database_listen. Point the service's database URL at %s and restart the service", r.Relay.Listen)
}

// stuckPool describes sessions that have lately all stood still in a transaction, with no call in flight to explain it.
func (r *runner) stuckPool() string {
	if r.database == nil {
		return ""
	}
	const lately = 3 * time.Second
	now := r.clock()
	inFlight := evidence.LevelOf(r.calls(now - time.Minute))
	recent := stats.Filter(r.database.Log().Samples, func(s record.Sample) bool { return s.At > now-lately })
	stuck := stats.Filter(recent, func(s record.Sample) bool { return s.Waiting >= max(2, s.Sessions()-1) && inFlight.At(s.At) == 0 })
	if 3*len(stuck) <= len(recent) {
		return ""
	}
	text := fmt.Sprintf("The database had %d sessions that stood still in a transaction, with no call in flight. "+
		"A pool looks so when each request holds one connection and waits for another, as with REQUIRES_NEW", stuck[0].Waiting)
	if r.relay == nil {
		text += ". Add database_listen, and the drill will test that"
	}
	return text
}
