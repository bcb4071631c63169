// Command lab runs Headroom's labs and its live stack.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"headroom/loadtest/internal/cli"
)

// services has the programs that this one also is, by the name that it is started under. Only an archive's has any.
var services map[string]func()

func main() {
	if service := services[filepath.Base(os.Args[0])]; service != nil {
		service()
		return
	}
	slog.SetLogLoggerLevel(slog.LevelWarn) // the services' packages log as a service would
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// The first signal asks for a clean stop. Giving the signals back lets a second one end us.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Main(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
