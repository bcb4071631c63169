// Package tools is an MCP server whose three tools each have a bulkhead. This file is its wiring, and
// the only place that knows which implementation of a part is in use.
package tools

import (
	"context"
	"io/fs"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"headroom/services/labkit/liveclient"
	"headroom/services/labkit/liveconfig"
	"headroom/services/labkit/livegate"
	"headroom/services/labkit/livepool"
	"headroom/services/labkit/liveserver"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/deadline"
	"headroom/services/tools/internal/crm"
	"headroom/services/tools/internal/parts"
	"headroom/services/tools/internal/scan"
	"headroom/services/tools/internal/slowfs"
	"headroom/services/tools/internal/toolcall"
)

// Run migrates the database and serves until ctx ends.
func Run(ctx context.Context, live *liveconfig.Live[Config]) error {
	c := live.Get()
	srv, err := liveserver.New(ctx, "tools", c.server, live)
	if err != nil {
		return err
	}
	if err := dbpool.Migrate(ctx, "tools", c.pool.Config, parts.Migrations); err != nil {
		return err
	}
	db, err := livepool.New("tools", c.pool, srv.Gates)
	if err != nil {
		return err
	}
	defer db.Close()
	srv.Ready = db.Ready

	folder, closeFolder, err := scan.OpenFolder(c.filesPath)
	if err != nil {
		return err
	}
	defer closeFolder()
	storage := slowfs.New(srv.Gates.Add(storageGate))
	scanner := scan.Scanner{Files: func(ctx context.Context) fs.FS { return storage.Wrap(ctx, folder) }}

	remote, err := liveclient.New("crm", c.crm, srv.Gates)
	if err != nil {
		return err
	}
	grace, cancel := deadline.Outlive(ctx, c.server.ShutdownTimeout)
	defer cancel()
	defer remote.Drain(grace)
	tokens := map[string]crm.Tokens{
		"single_flight": &crm.SingleFlight{Fetch: crm.FetchFrom(remote)},
		"in_lock":       &crm.InLock{Fetch: crm.FetchFrom(remote)},
	}
	customers := crm.Client{Remote: remote.Current, Tokens: func() crm.Tokens { return tokens[live.Get().tokenRefresh] }}

	shared := livegate.New(srv.Gates.Add(sharedGate))
	box, err := toolcall.NewServer(srv.Gates, shared)
	if err != nil {
		return err
	}
	databaseLookup := toolcall.Add(box, readOnly("database_lookup", "Look up a spare part and its stock."), parts.Store{DB: db}.Lookup)
	fileScan := toolcall.Add(box, readOnly("file_scan", "Find the lines that contain a text in the sample logs and runbooks."), scanner.Scan)
	crmLookup := toolcall.Add(box, readOnly("crm_lookup", "Look up a customer in the CRM."), customers.Lookup)

	live.Watch(func(c Config) {
		srv.Configure(c.server)
		db.Configure(c.pool)
		storage.Configure(c.storage)
		remote.Configure(c.crm)
		shared.Configure(c.shared)
		databaseLookup.Configure(c.databaseLookup)
		fileScan.Configure(c.fileScan)
		crmLookup.Configure(c.crmLookup)
	})
	srv.Public.POST("/mcp", box.Handler(c.hosts))
	return srv.Run(ctx)
}

func readOnly(name, description string) *mcp.Tool {
	return &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
}
