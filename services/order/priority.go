package order

import (
	"fmt"

	"go.opentelemetry.io/otel"

	"headroom/services/labkit/liveconfig"
	"headroom/services/labkit/liveserver"
	"headroom/services/order/internal/priority"
)

// prioritise has the server's workers follow the settings under priority, from its next Configure.
func prioritise(srv *liveserver.Server, live *liveconfig.Live[Config]) error {
	config := func() priority.Config { return live.Get().priority }
	workers, err := priority.New(srv.Gates.Add(liveserver.WorkersGate), otel.GetMeterProvider(), config)
	if err != nil {
		return fmt.Errorf("register priority metrics: %w", err)
	}
	srv.Workers = workers
	return nil
}
