package stack

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"headroom/loadtest/internal/catalog"
)

// Patch changes live settings, given by their full names. A bad name or value
// changes nothing. Each process then applies its share whole or not at all.
func (s *Stack) Patch(ctx context.Context, values map[string]string) error {
	failures, err := s.PatchEach(ctx, values)
	return errors.Join(err, joinFailures(failures))
}

// joinFailures puts them in the order of the services' names.
func joinFailures(failures map[string]error) (err error) {
	for _, service := range slices.Sorted(maps.Keys(failures)) {
		err = errors.Join(err, failures[service])
	}
	return err
}

// PatchEach is Patch with the error of each service that failed. It asks them all at once, so that
// one that hangs does not hold up the others.
func (s *Stack) PatchEach(ctx context.Context, values map[string]string) (failures map[string]error, _ error) {
	shares, err := byService(values)
	if err != nil {
		return nil, err
	}
	return patchShares(ctx, s, shares), nil
}

func patchShares[V any](ctx context.Context, s *Stack, shares map[string]map[string]V) map[string]error {
	failures := map[string]error{}
	var mu sync.Mutex
	var patches sync.WaitGroup
	for service, share := range shares {
		patches.Go(func() {
			if _, err := s.everyAdmin(ctx, service, http.MethodPatch, "/settings", share); err != nil {
				mu.Lock()
				defer mu.Unlock()
				failures[service] = err
			}
		})
	}
	patches.Wait()
	return failures
}

// byService checks settings, and groups them under the first part of their names.
func byService(values map[string]string) (map[string]map[string]string, error) {
	shares := map[string]map[string]string{}
	for _, full := range slices.Sorted(maps.Keys(values)) {
		if _, err := catalog.Parse(full, values[full]); err != nil {
			return nil, err
		}
		service, name, _ := strings.Cut(full, ".")
		if shares[service] == nil {
			shares[service] = map[string]string{}
		}
		shares[service][name] = values[full]
	}
	return shares, nil
}

// Settings returns every service's current settings by their full names, as its first replica has them.
func (s *Stack) Settings(ctx context.Context) (map[string]string, error) {
	all, err := s.SettingsOfAll(ctx)
	first := map[string]string{}
	for name, values := range all {
		first[name] = values[0]
	}
	return first, err
}

// SettingsOfAll returns the different values that each setting has. There is more than one if a
// replica has started since a patch.
func (s *Stack) SettingsOfAll(ctx context.Context) (map[string][]string, error) {
	all := map[string][]string{}
	for service := range s.Services {
		answers, err := s.everyAdmin(ctx, service, http.MethodGet, "/settings", nil)
		if err != nil {
			return nil, err
		}
		for _, answer := range answers {
			var values map[string]any
			if err := decode(answer, &values); err != nil {
				return nil, fmt.Errorf("%s: read its settings: %w", service, err)
			}
			for name, value := range values {
				if full, text := service+"."+name, fmt.Sprint(value); !slices.Contains(all[full], text) {
					all[full] = append(all[full], text)
				}
			}
		}
	}
	return all, nil
}

// Get fetches a path of a service's admin port, from one replica.
func (s *Stack) Get(ctx context.Context, service, path string) ([]byte, error) {
	return s.admin(ctx, service, http.MethodGet, path, nil)
}

// GetAll fetches a path of a service's admin port, from every replica.
func (s *Stack) GetAll(ctx context.Context, service, path string) ([][]byte, error) {
	return s.everyAdmin(ctx, service, http.MethodGet, path, nil)
}

// MintSessions returns n bearer tokens without the cost of checking passwords.
func (s *Stack) MintSessions(ctx context.Context, n int) ([]string, error) {
	var minted struct{ Tokens []string }
	err := s.adminJSON(ctx, "auth", http.MethodPost, "/sessions", map[string]int{"count": n}, &minted)
	return minted.Tokens, err
}
