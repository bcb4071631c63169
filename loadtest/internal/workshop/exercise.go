// Package workshop gives a learner broken code to fix, and judges the fix on a running stack.
package workshop

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/goccy/go-yaml"

	"headroom/loadtest"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/spec"
	"headroom/services/platform/envconfig"
)

// An Exercise is a task in one file. Its Lab has its name, the task as the lesson, and the check's load.
type Exercise struct {
	*spec.Lab `yaml:"-"`
	Minutes   int
	// Code is the path in a checkout of the file that the learner starts from.
	Code string
	// Rules has keys of RuleSets.
	Rules []string
	Hints []string
	// Reference is one solution: the whole of the file that the learner edits.
	Reference string `yaml:"-"`
}

// All returns the exercises in their teaching order.
func All() ([]*Exercise, error) {
	dirs, err := fs.Glob(loadtest.Exercises, "exercises/[0-9]*")
	if err != nil {
		return nil, err
	}
	var all []*Exercise
	for _, dir := range dirs {
		e := &Exercise{}
		text, err := loadtest.Exercises.ReadFile(path.Join(dir, "exercise.yaml"))
		if err == nil {
			err = yaml.UnmarshalWithOptions(text, e, yaml.Strict())
		}
		if err == nil {
			e.Lab, err = labfile.OpenFS(loadtest.Exercises, dir)
		}
		if err == nil {
			text, err = loadtest.Exercises.ReadFile(path.Join(dir, "reference.go"))
			// The file compiles only beside its supplied.go, so its first line hides it from Go.
			e.Reference = strings.TrimPrefix(string(text), "//go:build ignore\n\n")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
		all = append(all, e)
	}
	return all, nil
}

// Find returns the exercise of that name.
func Find(name string) (*Exercise, error) {
	all, err := All()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, e := range all {
		if e.Name == name {
			return e, nil
		}
		names = append(names, e.Name)
	}
	return nil, fmt.Errorf("no exercise is called %.40q; did you mean %q? 'lab exercise' lists them", name, envconfig.Nearest(name, names))
}

func (e *Exercise) rules() (rules []Rule) {
	for _, set := range e.Rules {
		rules = append(rules, RuleSets[set]...)
	}
	return rules
}
