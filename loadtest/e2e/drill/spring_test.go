package drill

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/spring"
	"headroom/services"
	"headroom/services/labkit/harness/procgroup"
)

// A springShop is services/spring. In its set, a word is a profile, and name=value is one of springProperties.
type springShop shop

var springProperties = map[string]string{
	"pool":    "spring.datasource.hikari.maximum-pool-size",
	"limit":   "resilience4j.bulkhead.instances.payment.max-concurrent-calls",
	"timeout": "spring.http.clients.read-timeout",
	"workers": "server.tomcat.threads.max",
	// In seconds.
	"socket_timeout": "spring.datasource.hikari.data-source-properties.socketTimeout",
}

// The shop is built once. Its group's folder goes when the tests end.
var (
	springGroup *procgroup.Group
	buildSpring = sync.OnceValues(func() (_ *spring.Program, err error) {
		if springGroup, err = procgroup.New(); err != nil {
			return nil, err
		}
		return spring.Build(context.Background(), springGroup, services.SpringShop())
	})
)

func (s springShop) start(t *testing.T) subject {
	program, err := buildSpring()
	require.NoError(t, err)
	var profiles, properties []string
	for word := range strings.FieldsSeq(s.set) {
		if name, value, isProperty := strings.Cut(word, "="); isProperty {
			properties = append(properties, springProperties[name]+"="+value)
		} else {
			profiles = append(profiles, word)
		}
	}
	on := reservePorts(t)
	// A checkout that payment did not answer is a 202.
	file := strings.NewReplacer("/health\n", cmp.Or(s.health, "/livez")+"\n", "    method: POST\n", "    method: POST\n    body: {sku: A-1, quantity: 1}\n    expect: 201\n")
	drilled := subject{file: file.Replace(shop(s).drillFile(on)), secrets: map[string]string{"SHOP_DATABASE": shop(s).emptyDatabase(t)}}
	database, started := shop(s).connect(t, drilled, on)
	_, err = program.Start(t.Context(), newGroup(t), spring.Options{
		Port: on.shop, Database: database, Payment: urlOf(on.payment), Log: shopLog(t),
		Properties: append(properties, "spring.profiles.active="+strings.Join(profiles, ",")),
	})
	require.NoError(t, err)
	started()
	return drilled
}
