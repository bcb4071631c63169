// Package catalog lists the programs of the stack, with their settings and gates. The declarations are
// the services' own, so a name can be checked before anything starts.
package catalog

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"headroom/services/auth"
	"headroom/services/order"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
	"headroom/services/platform/httpserver"
	"headroom/services/tools"
	"headroom/stubs/crm"
	"headroom/stubs/dependency"
	"headroom/stubs/payment"
)

// Service is one process of the stack.
type Service struct {
	Name            string
	Program         string
	Args            []string
	Port, AdminPort int
	Stub            bool
	Gates           []gate.Spec
	// Settings has the start-up settings too, without the service's prefix.
	Settings []envconfig.Declaration
}

// Declares reports whether the service has a setting, named without the service's prefix.
func (s Service) Declares(name string) bool {
	return slices.ContainsFunc(s.Settings, func(d envconfig.Declaration) bool { return d.Name == name })
}

// Calls reports whether the service needs the address of another.
func (s Service) Calls(other Service) bool { return s.Declares(other.Name + ".url") }

// Services lists the stack, each service after those that it calls.
var Services = list()

func list() []Service {
	services := []Service{{
		Name: "payment", Program: "payment", Port: payment.Port, Stub: true,
		Gates: payment.Gates(), Settings: envconfig.Describe((*payment.Config).Declare),
	}}
	for _, kind := range dependency.Kinds {
		services = append(services, Service{
			Name: kind.Name, Program: "dependency", Args: []string{kind.Name}, Port: kind.Port, Stub: true,
			Gates: dependency.Gates(), Settings: envconfig.Describe(kind.Declare),
		})
	}
	services = append(services, Service{
		Name: "crm", Program: "crm", Port: crm.Port, Stub: true,
		Gates: crm.Gates(), Settings: envconfig.Describe((*crm.Config).Declare),
	}, Service{
		Name: "tools", Program: "tools", Port: tools.Port,
		Gates: tools.Gates(), Settings: envconfig.Describe((*tools.Config).Declare),
	}, Service{
		Name: "auth", Program: "auth", Port: auth.Port,
		Gates: auth.Gates(), Settings: envconfig.Describe((*auth.Config).Declare),
	}, Service{
		Name: "order", Program: "order", Port: order.Port,
		Gates: order.Gates(), Settings: envconfig.Describe((*order.Config).Declare),
	})
	for i := range services {
		services[i].AdminPort = services[i].Port + httpserver.AdminOffset
	}
	return services
}

// GateNames lists every gate by its full name, such as order.db.
func GateNames() (names []string) {
	for _, service := range Services {
		for _, g := range service.Gates {
			names = append(names, service.Name+"."+g.Name)
		}
	}
	return names
}

var declarations = sync.OnceValue(func() (live []envconfig.Declaration) {
	for _, service := range Services {
		for _, d := range service.Settings {
			if d.Name = service.Name + "." + d.Name; !d.Startup {
				live = append(live, d)
			}
		}
	}
	return live
})

// Declarations lists the live settings by their full names.
func Declarations() []envconfig.Declaration { return slices.Clone(declarations()) }

var byName = sync.OnceValue(func() map[string]envconfig.Declaration {
	index := map[string]envconfig.Declaration{}
	for _, d := range declarations() {
		index[d.Name] = d
	}
	return index
})

// Parse checks a value for the live setting with this full name.
func Parse(name, text string) (any, error) {
	d, ok := byName()[name]
	if !ok {
		return nil, fmt.Errorf("%.60q is not a live setting; did you mean %s?", name, envconfig.Nearest(name, slices.Sorted(maps.Keys(byName()))))
	}
	return d.Parse(text)
}

// Defaults returns the default of each live setting by its full name.
func Defaults() map[string]string {
	defaults := map[string]string{}
	for _, d := range declarations() {
		defaults[d.Name] = d.Default
	}
	return defaults
}
