package model

import (
	"maps"
	"time"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/spec"
)

// config is the value of every setting at one moment.
type config struct {
	values map[string]string
	// read has the names that were asked for.
	read map[string]bool
}

func configAt(plan spec.Plan, t time.Duration) config {
	c := config{values: maps.Clone(catalog.Defaults()), read: map[string]bool{}}
	maps.Copy(c.values, plan.SettingsAt(t))
	return c
}

// value is nil for a setting that does not exist, such as retries of a payment.
func (c config) value(name string) any {
	c.read[name] = true
	text, ok := c.values[name]
	if !ok {
		return nil
	}
	value, _ := catalog.Parse(name, text) // checked when the lab was read
	return value
}

// number gives durations in seconds, and 0 for a setting that does not exist.
func (c config) number(name string) float64 {
	switch v := c.value(name).(type) {
	case int:
		return float64(v)
	case float64:
		return v
	case time.Duration:
		return v.Seconds()
	}
	return 0
}

func (c config) on(name string) bool { return c.value(name) == true }

// limit is number for the settings in which 0 means unlimited.
func (c config) limit(name string) float64 {
	if n := c.number(name); n > 0 {
		return n
	}
	return unlimited
}

// Setting returns the number that a setting has as the window ends, with durations in
// milliseconds, or nil if it is not a number.
func Setting(plan spec.Plan, name string, w spec.Window) *float64 {
	switch v := configAt(plan, w.To-1).value(name).(type) {
	case int:
		return new(float64(v))
	case float64:
		return &v
	case time.Duration:
		return new(float64(v) / float64(time.Millisecond))
	}
	return nil
}
