package labfile

import (
	"slices"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/spec"
)

// Figures returns the sorted names of the figures that a lab with these streams and probes can use.
func Figures(streams []spec.Stream, probes ...string) (names []string) {
	add := func(subject string, figures ...string) {
		for _, figure := range figures {
			names = append(names, subject+"."+figure)
		}
	}
	for _, stream := range streams {
		add(stream.Name, spec.StreamFigures...)
	}
	for _, service := range serviceNames() {
		add(service, spec.ServiceFigures...)
	}
	for _, gate := range catalog.GateNames() {
		add(gate, spec.GateFigures...)
	}
	for _, probe := range probes {
		add("inspect", spec.Probes[probe]...)
	}
	for _, d := range catalog.Declarations() {
		if d.Max != "" { // only numbers have a range
			add("setting", d.Name)
		}
	}
	add("postgres", spec.PostgresFigures...)
	add("audit", spec.AuditFigures...)
	slices.Sort(names)
	return names
}

// subjects are the words, beside a stream's name, with which the name of a figure can start.
func subjects() []string { return append(serviceNames(), "inspect", "setting", "postgres", "audit") }

func serviceNames() (names []string) {
	for _, service := range catalog.Services {
		names = append(names, service.Name)
	}
	return names
}

func streamNames(streams []spec.Stream) (names []string) {
	for _, s := range streams {
		names = append(names, s.Name)
	}
	return names
}
