package console

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/http"
	"slices"
	"time"
)

// patchTime is how long a person waits to hear that a service does not answer.
const patchTime = 4 * time.Second

// apply changes settings in every service that answers. A silentError names the others.
func (c *console) apply(ctx context.Context, values map[string]string) error {
	return c.change(ctx,
		func(ctx context.Context) (map[string]error, error) { return c.Stack.PatchEach(ctx, values) },
		func(silent []string) { c.keeper.asked(values, silent) })
}

// applyStarted is apply for the settings that each process started with.
func (c *console) applyStarted(ctx context.Context) error {
	return c.change(ctx,
		func(ctx context.Context) (map[string]error, error) { return c.Stack.ResetEach(ctx), nil },
		c.keeper.askedToReset)
}

// change calls send, which returns the error of each service, and tells record which did not answer.
func (c *console) change(ctx context.Context, send func(context.Context) (map[string]error, error), record func(silent []string)) error {
	defer c.watcher.refresh()
	ctx, cancel := context.WithTimeout(ctx, patchTime)
	defer cancel()
	failures, err := send(ctx)
	var silent silentError
	for _, service := range slices.Sorted(maps.Keys(failures)) {
		if _, unanswered := errors.AsType[net.Error](failures[service]); unanswered {
			silent = append(silent, service)
		} else {
			err = errors.Join(err, failures[service])
		}
	}
	record(silent)
	if err == nil && silent != nil {
		return silent
	}
	return err
}

// restoreLost is allowed during a mystery too, since it shows no setting.
func (c *console) restoreLost(_ http.ResponseWriter, r *http.Request) (any, error) {
	values, ofOrder := map[string]string{}, false
	for _, loss := range c.keeper.losses() {
		ofOrder = ofOrder || loss.Service == "order"
		maps.Copy(values, loss.Settings)
	}
	err := c.apply(r.Context(), values)
	if err == nil && ofOrder {
		err = c.noteOrder(r.Context())
	}
	return empty, refusal(err)
}

func (c *console) forgetLost(http.ResponseWriter, *http.Request) (any, error) {
	c.keeper.forget()
	return empty, nil
}
