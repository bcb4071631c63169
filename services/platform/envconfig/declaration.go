// Package envconfig gives each setting one name and one declaration. The declaration alone decides
// the environment variable, the type, the range, the default and the help text.
package envconfig

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
)

// Declaration describes one setting. Default, Min and Max are written as a user would type them.
type Declaration struct {
	Name    string   `json:"name"`
	Type    string   `json:"type"` // int, float, duration, bool, choice or text
	Default string   `json:"default"`
	Min     string   `json:"min,omitempty"`
	Max     string   `json:"max,omitempty"`
	Choices []string `json:"choices,omitempty"`
	Help    string   `json:"help"`
	// Startup settings say how the process starts: its ports, its database, its credentials. They may
	// hold secrets, so the admin port does not show their values.
	Startup bool `json:"startup,omitempty"`

	parse func(text string) (any, error)
	store func(value any)
}

// Parse checks text against the declaration. The value is an int, float64, time.Duration, bool or string.
func (d Declaration) Parse(text string) (any, error) {
	value, err := d.parse(strings.TrimSpace(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.Name, err)
	}
	return value, nil
}

// Declarer binds the fields of a configuration struct to names, as flag.FlagSet does.
type Declarer struct {
	prefix  string
	startup bool
	binding *binding
}

// Under returns a Declarer whose names begin with prefix and a dot.
func (d Declarer) Under(prefix string) Declarer {
	d.prefix += prefix + "."
	return d
}

// Startup returns a Declarer of settings that have Declaration.Startup set.
func (d Declarer) Startup() Declarer {
	d.startup = true
	return d
}

// Int declares a whole number from lo to hi.
func (d Declarer) Int(field *int, name string, def, lo, hi int, help string) {
	declareRange(d, field, Declaration{Name: name, Type: "int", Help: help}, def, lo, hi, "a whole number", strconv.Atoi)
}

// Float declares a number from lo to hi.
func (d Declarer) Float(field *float64, name string, def, lo, hi float64, help string) {
	declareRange(d, field, Declaration{Name: name, Type: "float", Help: help}, def, lo, hi, "a number",
		func(text string) (float64, error) { return strconv.ParseFloat(text, 64) })
}

// Duration declares a time span from lo to hi.
func (d Declarer) Duration(field *time.Duration, name string, def, lo, hi time.Duration, help string) {
	declareRange(d, field, Declaration{Name: name, Type: "duration", Help: help}, def, lo, hi,
		"a duration with a unit (such as 250ms or 2s)", time.ParseDuration)
}

// Bool declares a switch.
func (d Declarer) Bool(field *bool, name string, def bool, help string) {
	declare(d, field, Declaration{Name: name, Type: "bool", Help: help}, def, func(text string) (bool, error) {
		value, err := strconv.ParseBool(text)
		if err != nil {
			return false, fmt.Errorf("%.40q is not true or false", text)
		}
		return value, nil
	})
}

// Choice declares one of a fixed set of words. The first is the default.
func (d Declarer) Choice(field *string, name string, choices []string, help string) {
	declaration := Declaration{Name: name, Type: "choice", Choices: choices, Help: help}
	declare(d, field, declaration, choices[0], func(text string) (string, error) {
		if !slices.Contains(choices, text) {
			return "", fmt.Errorf("%.40q is not one of %s", text, strings.Join(choices, ", "))
		}
		return text, nil
	})
}

// Text declares a string that check accepts. A nil check accepts any.
func (d Declarer) Text(field *string, name, def string, check func(string) error, help string) {
	declare(d, field, Declaration{Name: name, Type: "text", Help: help}, def, func(text string) (string, error) {
		if check == nil {
			return text, nil
		}
		return text, check(text)
	})
}

func declareRange[T int | float64 | time.Duration](
	d Declarer, field *T, declaration Declaration, def, lo, hi T, kind string, parse func(string) (T, error),
) {
	declaration.Min, declaration.Max = fmt.Sprint(lo), fmt.Sprint(hi)
	declare(d, field, declaration, def, func(text string) (T, error) {
		value, err := parse(text)
		if err != nil || math.IsNaN(float64(value)) || value < lo || value > hi {
			return 0, fmt.Errorf("%.40q is not %s from %v to %v", text, kind, lo, hi)
		}
		return value, nil
	})
}

func declare[T any](d Declarer, field *T, declaration Declaration, def T, parse func(string) (T, error)) {
	*field = def
	declaration.Name = d.prefix + declaration.Name
	declaration.Default = fmt.Sprint(def)
	declaration.Startup = d.startup
	declaration.parse = func(text string) (any, error) { return parse(text) }
	declaration.store = func(value any) { *field = value.(T) }
	d.binding.declarations = append(d.binding.declarations, declaration)
}

// Variable returns the environment variable of a setting: ORDER_POOL_SIZE for order.pool.size.
func Variable(name string) string {
	return strings.ToUpper(underscores.Replace(name))
}

var underscores = strings.NewReplacer(".", "_", "-", "_")

// Nearest returns the valid name that is the fewest edits from name.
func Nearest(name string, valid []string) string {
	if len(valid) == 0 {
		return ""
	}
	name = name[:min(len(name), 100)]
	return slices.MinFunc(valid, func(a, b string) int {
		return levenshtein.ComputeDistance(name, a) - levenshtein.ComputeDistance(name, b)
	})
}
