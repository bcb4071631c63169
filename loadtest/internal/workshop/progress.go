package workshop

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Progress is what has happened in a workspace. Its JSON is a stored format: add fields, and change none.
type Progress struct {
	Schema int `json:"schema"`
	Hints  int `json:"hints"`
	Checks int `json:"checks"`
	// Passed stays true through later checks.
	Passed bool `json:"passed"`
}

func (w *Workspace) progressFile() string { return filepath.Join(w.Dir, ".progress.json") }

// Progress reads it.
func (w *Workspace) Progress() (Progress, error) {
	p := Progress{Schema: 1}
	text, err := os.ReadFile(w.progressFile())
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	} else if err != nil {
		return p, err
	}
	if err := json.Unmarshal(text, &p); err != nil {
		return p, fmt.Errorf("%s is damaged (%w); deleting it loses only the count of hints and checks", w.progressFile(), err)
	}
	p.Hints = min(max(p.Hints, 0), len(w.Hints))
	return p, nil
}

func (w *Workspace) update(change func(*Progress)) error {
	p, err := w.Progress()
	if err != nil {
		return err
	}
	change(&p)
	text, _ := json.Marshal(p) // numbers always encode
	return os.WriteFile(w.progressFile(), append(text, '\n'), 0o644)
}

// NextHint reveals one more hint, if there is one, and returns all that are revealed.
func (w *Workspace) NextHint() (hints []string, err error) {
	err = w.update(func(p *Progress) {
		p.Hints = min(p.Hints+1, len(w.Hints))
		hints = w.Hints[:p.Hints]
	})
	return hints, err
}

// A Listing is an exercise with the learner's progress. Its JSON is a public format.
type Listing struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Minutes int    `json:"minutes"`
	File    string `json:"file"`
	Started bool   `json:"started"`
	Progress
	// Spring is the same exercise in Spring, if there is one.
	Spring *Listing `json:"spring,omitempty"`
}

// List returns every exercise, or only those in Spring, as it stands in the folder workshop, which is as for Open.
func List(workshop string, inSpring bool) ([]*Listing, error) {
	all, err := All()
	if err != nil {
		return nil, err
	}
	var listings []*Listing
	for _, e := range all {
		if inSpring {
			e = e.Spring
		}
		if e == nil {
			continue
		}
		listing, err := e.listing(workshop)
		if err != nil {
			return nil, err
		}
		listings = append(listings, listing)
	}
	return listings, nil
}

func (e *Exercise) listing(workshop string) (*Listing, error) {
	w, err := e.workspace(workshop)
	if err != nil {
		return nil, err
	}
	listing := &Listing{Name: e.Name, Title: e.Title, Minutes: e.Minutes, File: w.File(), Started: w.Started()}
	if listing.Progress, err = w.Progress(); err == nil && e.Spring != nil {
		listing.Spring, err = e.Spring.listing(workshop)
	}
	return listing, err
}
