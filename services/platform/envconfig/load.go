package envconfig

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Loaded is a service's configuration. Do not change it.
type Loaded[C any] struct {
	Config *C
	// Parsed has what Declaration.Parse returned for each setting.
	Parsed       map[string]any
	declarations []Declaration
}

// Load reads the settings of a service from environ, which has the form of os.Environ.
// A blank variable counts as unset.
func Load[C any](service string, declare func(*C, Declarer), environ []string) (*Loaded[C], error) {
	declarations, values := Describe(declare), map[string]any{}
	byVariable, texts := map[string]Declaration{}, map[string]string{}
	for _, d := range declarations {
		byVariable[Variable(service+"."+d.Name)] = d
		texts[d.Name] = d.Default
	}
	var errs []error
	for _, entry := range environ {
		variable, text, _ := strings.Cut(entry, "=")
		if d, ok := byVariable[variable]; ok && strings.TrimSpace(text) != "" {
			texts[d.Name] = text
		} else if !ok && strings.HasPrefix(intended(variable), Variable(service+".")) {
			errs = append(errs, checkStray(variable, slices.Sorted(maps.Keys(byVariable))))
		}
	}
	for _, d := range declarations {
		value, err := d.Parse(texts[d.Name])
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", Variable(service+"."+d.Name), errors.Unwrap(err)))
		}
		values[d.Name] = value
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return Build(declare, values), nil
}

// intended returns the variable that a name stands for if it was written as a setting is, in lower
// case, or with what an editor adds to a file.
func intended(variable string) string {
	return Variable(strings.TrimSpace(strings.TrimPrefix(variable, "\uFEFF")))
}

// checkStray stops a typo. A variable far from every name may be another program's, so it only warns.
func checkStray(variable string, valid []string) error {
	nearest := Nearest(intended(variable), valid)
	if levenshtein.ComputeDistance(intended(variable), nearest) <= 2 {
		return fmt.Errorf("%q is not a setting's variable; did you mean %s?", variable, nearest)
	}
	slog.Warn("ignored a variable that is not a setting", "variable", variable, "nearest", nearest)
	return nil
}

// Build returns the configuration that has these values, one for each setting. It is the last step of
// Load, for values that come from somewhere other than the environment.
func Build[C any](declare func(*C, Declarer), parsed map[string]any) *Loaded[C] {
	config, b := bind(declare)
	for _, d := range b.declarations {
		d.store(parsed[d.Name])
	}
	for _, derive := range b.derived {
		derive()
	}
	return &Loaded[C]{config, parsed, b.declarations}
}

// Declarations lists the service's settings.
func (l *Loaded[C]) Declarations() []Declaration { return l.declarations }

// Values returns the settings that can hold no secret, ready for JSON.
func (l *Loaded[C]) Values() map[string]any {
	values := map[string]any{}
	for _, d := range l.declarations {
		switch {
		case d.Startup:
		case d.Type == "duration":
			values[d.Name] = fmt.Sprint(l.Parsed[d.Name])
		default:
			values[d.Name] = l.Parsed[d.Name]
		}
	}
	return values
}
