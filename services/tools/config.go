package tools

import (
	"slices"
	"time"

	"headroom/services/labkit/livepool"
	"headroom/services/labkit/liveserver"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
	"headroom/services/tools/internal/slowfs"
	"headroom/services/tools/internal/toolcall"
)

// Port is the default public port.
const Port = 8082

var (
	sharedGate  = gate.Spec{Name: "shared", Kind: gate.Shared}
	storageGate = gate.Spec{Name: "storage", Kind: gate.Storage}
)

// Gates lists the service's gates.
func Gates() []gate.Spec {
	return slices.Concat(liveserver.Gates, []gate.Spec{
		dbpool.Config{}.Gate(), toolcall.Gate("database_lookup"), toolcall.Gate("file_scan"), toolcall.Gate("crm_lookup"),
		sharedGate, storageGate, outbound.Gate("crm"),
	})
}

// Config is the service's settings. With nothing set, every fix is on and no fault is.
type Config struct {
	server       liveserver.Config
	hosts        toolcall.Hosts
	pool         livepool.Config
	filesPath    string
	storage      slowfs.Config
	crm          outbound.Config
	tokenRefresh string

	shared                              gate.Config
	databaseLookup, fileScan, crmLookup toolcall.Config
}

// Declare declares the settings.
func (c *Config) Declare(d envconfig.Declarer) {
	c.server.Declare(d, Port)
	c.hosts.Declare(d)
	c.pool.Declare(d)
	c.pool.NeverWrites = true

	c.databaseLookup.Declare(d.Under("database_lookup"), 16)
	c.fileScan.Declare(d.Under("file_scan"), 4)
	c.crmLookup.Declare(d.Under("crm_lookup"), 24)
	d.Int(&c.shared.Limit, "shared.permits", 0, 0, gate.MaxLimit,
		"One limit on the calls to all tools together. A slow one can take all of it. 0 is unlimited.")
	c.shared.DeclareQueue(d.Under("shared"), 75*time.Millisecond)

	d.Startup().Text(&c.filesPath, "files.path", "", nil,
		"The only folder that file_scan can read. If it is missing it is made, with the samples. Empty is a temporary folder.")
	c.storage.Declare(d.Under("fault.storage"))

	// No permits of its own: crm_lookup's bound these calls, and a token refresh must not queue behind them.
	c.crm.Declare(d.Under("crm"), "http://127.0.0.1:8087", 0)
	d.Duration(&c.crm.Linger, "crm.linger", time.Second, 0, gate.MaxWait,
		"Longest that a lookup keeps its permits after its caller has gone, while the CRM works on. 0s hangs up at once, as does a lookup with unlimited permits.")
	d.Choice(&c.tokenRefresh, "crm.token_refresh", []string{"single_flight", "in_lock"},
		"How the CRM token is refreshed. in_lock is broken on purpose: it calls the CRM while holding the cache's lock.")
}
