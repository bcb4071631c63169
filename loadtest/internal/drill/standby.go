package drill

import (
	"context"
	"fmt"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/reach"
	"headroom/loadtest/internal/drill/record"
)

// StandBy runs only the stand-ins and the relay, undisturbed, until ctx ends. It tells listening of each, in a sentence.
func StandBy(ctx context.Context, d *file.Drill, listening func(line string)) error {
	trust, err := reach.Trust()
	if err != nil {
		return err
	}
	i, err := openInstruments(ctx, d, record.StartClock(), trust)
	if err != nil {
		return hidden(d, err)
	}
	defer i.close()
	for _, dependency := range d.Dependencies {
		listening(fmt.Sprintf("Standing in for %s on %s", dependency.Name, d.Secrets.Hide(dependency.Listen)))
	}
	if d.Relay != nil {
		listening("Relaying the database on " + d.Secrets.Hide(d.Relay.Listen))
	}
	<-ctx.Done()
	return nil
}
