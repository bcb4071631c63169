// Package doctor checks that a machine can run the labs, and says what to do if not.
package doctor

import (
	"fmt"
	"slices"
	"strings"
)

// A Status says how much a finding matters.
type Status string

// With a Problem no lab can run. With a Warning some may not, or may be disturbed.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Problem Status = "problem"
)

// A Finding is the outcome of one check.
type Finding struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Advice string `json:"advice,omitempty"`
}

type check struct {
	name string
	run  func() Finding
}

var checks = []check{
	{"programs", checkPrograms},
	{"postgresql", checkPostgres},
	{"k6", checkK6},
	{"nginx", checkNginx},
	{"go", checkGo},
	{"descriptors", checkDescriptors},
	{"ports", checkPorts},
	{"memory", checkMemory},
	{"cpu", checkCPU},
}

// forSpring are made only when they are named, since no lab needs Java.
var forSpring = []check{{"jdk", checkJDK}, {"maven", checkMaven}}

// Names lists the checks.
func Names() []string {
	var names []string
	for _, check := range slices.Concat(checks, forSpring) {
		names = append(names, check.name)
	}
	return names
}

// Run makes the named checks, or all that the labs need if none is named.
func Run(names ...string) ([]Finding, error) {
	for _, name := range names {
		if !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("there is no check %q; choose from %s", name, strings.Join(Names(), ", "))
		}
	}
	var findings []Finding
	for i, check := range slices.Concat(checks, forSpring) {
		if len(names) == 0 && i < len(checks) || slices.Contains(names, check.name) {
			finding := check.run()
			finding.Name = check.name
			findings = append(findings, finding)
		}
	}
	return findings, nil
}
