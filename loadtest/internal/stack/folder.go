package stack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"headroom/loadtest/internal/catalog"
	"headroom/services/labkit/harness/localpg"
)

// DefaultFolder is where the live stack keeps its data, below the working directory.
const DefaultFolder = ".headroom/live"

// ErrNotRunning means that no live stack is ready in a folder.
var ErrNotRunning = errors.New("no stack is running")

func lockFile(dir string) LockFile { return LockFile{Dir: dir, Name: "stack"} }

func lockFolder(ctx context.Context, dir string) (*Lock, error) {
	lock, err := lockFile(dir).Acquire(ctx)
	if errors.Is(err, ErrLocked) {
		return nil, fmt.Errorf("a stack is already running from %s: stop it, or give this one another folder with --data", dir)
	} else if err != nil {
		return nil, fmt.Errorf("use the data folder: %w", err)
	}
	return lock, nil
}

// Open returns the live stack that runs from dir, or ErrNotRunning.
func Open(dir string) (*Stack, error) {
	var s Stack
	if running, err := lockFile(dir).Read(&s); err != nil {
		return nil, err
	} else if !running {
		return nil, fmt.Errorf("%w from %s", ErrNotRunning, dir)
	}
	if !s.Attached {
		localpg.ClearEnvironment() // the caller may connect to the stack's private server
	}
	return &s, nil
}

// Parse reads the JSON form of a Stack, which must name the database and every service.
func Parse(text string) (*Stack, error) {
	var s Stack
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&s); err != nil {
		return nil, fmt.Errorf("not the JSON of a stack: %w", err)
	}
	if s.Database == "" {
		return nil, errors.New("the database is missing")
	}
	for _, service := range catalog.Services {
		if e := s.Services[service.Name]; !strings.HasPrefix(e.URL, "http://") || !strings.HasPrefix(e.Admin, "http://") {
			return nil, fmt.Errorf("the service %s needs a url and an admin that begin with http://", service.Name)
		}
	}
	return &s, nil
}

// Attach makes s, which something else runs, the live stack of dir for as long as during takes.
func Attach(ctx context.Context, dir string, s *Stack, during func(context.Context) error) (err error) {
	lock, err := lockFolder(ctx, dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	s.Attached = true
	if err := lock.Write(s); err != nil {
		return err
	}
	return during(ctx)
}
