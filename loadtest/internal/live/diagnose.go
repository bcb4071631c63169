package live

import (
	"context"
	"errors"
	"time"

	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/observe"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stack"
)

var errBetween = errors.New("the lab is changing to its next variant; try again in a moment")

// Diagnose watches whichever stack has the load, unless it is a mystery's secret.
func Diagnose(ctx context.Context, dir string, live *stack.Stack, length time.Duration) (result.Diagnosis, error) {
	activity := Current(dir)
	if activity.Secret() {
		return result.Diagnosis{}, ErrSecret
	}
	if activity != nil && activity.Kind == KindRun && activity.Scratch == nil {
		return result.Diagnosis{}, errBetween
	}
	watched := activity.Loaded(live)
	observation, err := observe.WatchSteady(ctx, watched, length)
	switch now := Current(dir); {
	case err != nil:
		return result.Diagnosis{}, err
	case now.Secret(): // one began meanwhile
		return result.Diagnosis{}, ErrSecret
	case now.Loaded(live).Services["order"] != watched.Services["order"]:
		return result.Diagnosis{}, errBetween
	}
	return diagnose.Of(observation), nil
}
