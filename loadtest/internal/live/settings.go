package live

import (
	"context"
	"maps"
	"slices"
	"strings"

	"headroom/loadtest/internal/stack"
)

// A Change is a setting whose value differs between two readings.
type Change struct{ Name, From, To string }

// Set changes settings, and returns what the services then report, not what they were asked for.
func Set(ctx context.Context, s *stack.Stack, values map[string]string) ([]Change, error) {
	return changedBy(ctx, s, func(ctx context.Context) error { return s.Patch(ctx, values) })
}

// Reset gives each process the settings that it started with, and returns what that changed.
func Reset(ctx context.Context, s *stack.Stack) ([]Change, error) { return changedBy(ctx, s, s.Reset) }

func changedBy(ctx context.Context, s *stack.Stack, change func(context.Context) error) ([]Change, error) {
	before, err := reported(ctx, s)
	if err != nil {
		return nil, err
	}
	if err := change(ctx); err != nil {
		return nil, err
	}
	return ChangedFrom(ctx, s, before)
}

// ChangedFrom lists, by name, the settings whose values are not those in before.
func ChangedFrom(ctx context.Context, s *stack.Stack, before map[string]string) (changes []Change, _ error) {
	now, err := reported(ctx, s)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if now[name] != before[name] {
			changes = append(changes, Change{name, before[name], now[name]})
		}
	}
	return changes, nil
}

// reported shows both values of a setting on which replicas disagree.
func reported(ctx context.Context, s *stack.Stack) (map[string]string, error) {
	all, err := s.SettingsOfAll(ctx)
	shown := map[string]string{}
	for name, values := range all {
		if shown[name] = strings.Join(values, " or "); len(values) > 1 {
			shown[name] += " (replicas differ)"
		}
	}
	return shown, err
}
