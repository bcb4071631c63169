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
	// Code is the file that the learner starts from: its path in a checkout, or in a Spring project.
	Code string
	// Rules has keys of RuleSets, or of springRuleSets.
	Rules []string
	Hints []string
	// Reference is one solution: the whole of each file that the learner edits.
	Reference string `yaml:"-"`
	// Spring is the same exercise in Spring, if there is one.
	Spring *Exercise `yaml:"-"`
	// project is set in an exercise that is itself in Spring.
	project *project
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
		if err == nil {
			e.Spring, err = readSpring(e.Name, path.Join(dir, "spring"))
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

// Choose is Find, for the exercise in Go or in Spring.
func Choose(name string, inSpring bool) (*Exercise, error) {
	e, err := Find(name)
	switch {
	case err != nil || !inSpring:
		return e, err
	case e.Spring == nil:
		return nil, fmt.Errorf("%s is only in Go; 'lab exercise --spring' lists the exercises in Spring", name)
	}
	return e.Spring, nil
}

// Arguments name the exercise in a command.
func (e *Exercise) Arguments() string {
	if e.project != nil {
		return e.Name + " --spring"
	}
	return e.Name
}

func (e *Exercise) rules() (rules []Rule) {
	for _, set := range e.Rules {
		rules = append(rules, RuleSets[set]...)
	}
	return rules
}
