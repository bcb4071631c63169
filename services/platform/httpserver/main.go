package httpserver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"headroom/services/platform/envconfig"
	"headroom/services/platform/telemetry"
)

// Main is the main function of a service. It reads the settings from the environment and calls run
// with a context that ends on SIGINT or SIGTERM. It exits 2 on a bad setting and 1 if run fails.
func Main[C any](service string, declare func(*C, envconfig.Declarer), run func(context.Context, *envconfig.Loaded[C]) error) {
	slog.SetDefault(telemetry.NewLogger(os.Stderr, service, slog.LevelInfo))
	loaded, err := envconfig.Load(service, declare, os.Environ())
	if err != nil {
		exitMisconfigured(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	err = run(ctx, loaded)
	telemetry.FlushLogs()
	if errors.Is(err, errAdminExposed) {
		exitMisconfigured(err)
	}
	if err != nil {
		slog.Error("service failed", "error", err)
		os.Exit(1)
	}
}

func exitMisconfigured(err error) {
	fmt.Fprintln(os.Stderr, err)
	os.Exit(2)
}
