package stack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"headroom/loadtest/internal/catalog"
)

// Reset gives each process the settings that it started with. They need not be the defaults: a
// replica may start with its share of a limit.
func (s *Stack) Reset(ctx context.Context) error {
	return joinFailures(s.ResetEach(ctx))
}

// ResetEach is Reset with the error of each service that failed.
func (s *Stack) ResetEach(ctx context.Context) (failures map[string]error) {
	nulls := map[string]map[string]*string{}
	for service := range s.Services {
		nulls[service] = map[string]*string{}
	}
	for _, d := range catalog.Declarations() {
		if service, name, _ := strings.Cut(d.Name, "."); nulls[service] != nil {
			nulls[service][name] = nil
		}
	}
	return patchShares(ctx, s, nulls)
}

// StartSettings returns the settings that a service's first replica started with, by their full names.
func (s *Stack) StartSettings(ctx context.Context, service string) (map[string]string, error) {
	var values map[string]any
	if err := s.adminJSON(ctx, service, http.MethodGet, "/settings/initial", nil, &values); err != nil {
		return nil, err
	}
	started := map[string]string{}
	for name, value := range values {
		started[service+"."+name] = fmt.Sprint(value)
	}
	return started, nil
}

// Alone returns the stack that has only the process at this admin address.
func Alone(service, admin string) *Stack {
	return &Stack{Services: map[string]Endpoint{service: {Admin: admin}}}
}

// Remember reads the settings of each process, and returns the function that gives each its own back.
// A process that has come since then gets those that it started with.
func (s *Stack) Remember(ctx context.Context) (restore func(context.Context) error, err error) {
	had := map[string]map[string]string{} // by admin address
	for service := range s.Services {
		for _, admin := range s.Admins(ctx, service) {
			if had[admin], err = Alone(service, admin).Settings(ctx); err != nil {
				return nil, err
			}
		}
	}
	return func(ctx context.Context) (err error) {
		for service := range s.Services {
			for _, admin := range s.Admins(ctx, service) {
				if values, known := had[admin]; known {
					err = errors.Join(err, Alone(service, admin).Patch(ctx, values))
				} else {
					err = errors.Join(err, Alone(service, admin).Reset(ctx))
				}
			}
		}
		return err
	}, nil
}
