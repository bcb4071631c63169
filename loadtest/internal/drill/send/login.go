package send

import (
	"context"
	"net/http"
	"sync"
	"time"

	"headroom/loadtest/internal/drill/file"
)

// loginEvery is the least time between two logins, and the longest that a request waits for one. A service
// may answer 401 because a dependency fails, and then a new login does not help.
const loginEvery = time.Second

// A session is what one login gave. It does not change.
type session struct {
	saved   map[string]string
	cookies http.CookieJar
}

type login struct {
	steps []file.Step

	mu      sync.Mutex
	current *session
	// tried is when the latest new login began, and underWay is closed when it has ended.
	tried    time.Time
	underWay chan struct{}
}

// LogIn sends the file's login, if it has one. If that fails, it says how.
func (s *Sender) LogIn() (_ Example, ok bool) {
	if len(s.login.steps) == 0 {
		return Example{}, true
	}
	ctx, cancel := context.WithTimeout(s.open, s.deadline)
	defer cancel()
	v := s.newVisit(nil)
	if got := v.leadUp(ctx, s.login.steps); got.failure != 0 {
		return s.example(got), false
	}
	s.secrets.Add(v.gathered...)
	s.login.mu.Lock()
	defer s.login.mu.Unlock()
	s.login.current = &session{v.saved, v.client.Jar}
	return Example{}, true
}

// session is nil if the file has no login.
func (s *Sender) session(ctx context.Context) *session {
	s.login.mu.Lock()
	underWay, giveUp := s.login.underWay, s.login.tried.Add(loginEvery)
	s.login.mu.Unlock()
	if underWay != nil {
		select {
		case <-underWay:
		case <-time.After(time.Until(giveUp)):
		case <-ctx.Done():
		}
	}
	s.login.mu.Lock()
	defer s.login.mu.Unlock()
	return s.login.current
}

// logInAgain replaces a session that was refused. The request is not sent again, since its calls would pass for a retry.
func (s *Sender) logInAgain(refused *session) {
	l := &s.login
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current != refused || l.underWay != nil || time.Since(l.tried) < loginEvery {
		return
	}
	l.tried, l.underWay = time.Now(), make(chan struct{})
	s.running.Go(func() {
		s.LogIn() // if it fails, the 401s go on, and the drill names them
		l.mu.Lock()
		defer l.mu.Unlock()
		close(l.underWay)
		l.underWay = nil
	})
}
