package console

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"headroom/loadtest/internal/catalog"
)

// rememberFor is how long a reading counts as what a process had before it restarted. While no page
// is open nothing is read, and a command may change the settings unseen.
const rememberFor = 5 * time.Minute

// A process is what the keeper knows of one replica of a service. Its maps have settings by their full names.
type process struct {
	service string
	// first is true of the replica whose settings are shown.
	first bool

	started map[string]string
	has     map[string]string
	readAt  time.Time
	// accepted is shown until a later reading succeeds, or a busy service's slider would jump back.
	accepted   map[string]string
	acceptedAt time.Time
	// missed was sent while the process did not answer.
	missed    map[string]string
	lost      map[string]string
	restarted bool
}

func newProcess(service string, has map[string]string) *process {
	return &process{
		service: service, has: has, readAt: time.Now(),
		accepted: map[string]string{}, missed: map[string]string{}, lost: map[string]string{},
	}
}

// asked records the process's share of a change.
func (p *process) asked(values map[string]string, answered bool) {
	for name, text := range values {
		value, err := catalog.Parse(name, text)
		if err != nil || !strings.HasPrefix(name, p.service+".") {
			continue
		}
		delete(p.lost, name)
		delete(p.missed, name)
		if reported := fmt.Sprint(value); answered {
			p.accepted[name], p.acceptedAt = reported, time.Now()
		} else {
			p.missed[name] = reported
		}
	}
}

// update takes a new reading. changedAt has the settings that this process was ever told to change,
// so one that differs and is not there was changed by a restart.
func (p *process) update(began time.Time, now map[string]string, changedAt map[string]float64) {
	for name, had := range p.has {
		if now[name] == had {
			continue
		}
		delete(p.lost, name)
		if _, told := changedAt[strings.TrimPrefix(name, p.service+".")]; !told && time.Since(p.readAt) < rememberFor {
			p.lost[name], p.restarted = had, true
		}
	}
	if began.After(p.acceptedAt) {
		clear(p.accepted)
	}
	maps.Copy(p.lost, p.missed)
	clear(p.missed)
	maps.DeleteFunc(p.lost, func(name, value string) bool { return now[name] == value })
	p.has, p.readAt, p.restarted = now, time.Now(), p.restarted && len(p.lost) > 0
}
