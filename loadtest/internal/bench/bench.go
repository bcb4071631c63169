// Package bench measures the reference, with its default settings, against its targets for speed and memory.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"time"

	"headroom/loadtest/internal/machine"
	"headroom/loadtest/internal/sheet"
	"headroom/loadtest/internal/stack"
	"headroom/loadtest/internal/stats"
	"headroom/services/labkit/harness/procgroup"
)

// Parts are the names of the benchmarks.
var Parts = []string{"start", "read", "collector", "overload", "million"}

// Options size the benchmarks.
type Options struct {
	// Lab is the path of the lab program, beside which the services lie.
	Lab string
	// Rounds is the number of pairs behind a ratio.
	Rounds int
	// Orders is the size of the large database, and Overdue the reconciler's work in one turn.
	Orders, Overdue int
	// Overload is how long each multiple of payment's ceiling is sent.
	Overload time.Duration
}

// Full returns the sizes for which the targets are set.
func Full() Options {
	return Options{Rounds: 41, Orders: 1_000_000, Overdue: 3000, Overload: 12 * time.Second}
}

type bench struct {
	Options
	sheet *sheet.Sheet
	group *procgroup.Group
	// collector takes spans and drops them, so that the services pay for exporting.
	collector string
	scratches []*stack.Scratch
}

// Run measures the named parts, each on stacks of its own.
//
// Speed that is limited by CPU drifts from one minute to the next, so each such figure is a ratio:
// two stacks stay up, take short turns under the same load, and the median over the pairs counts.
func Run(ctx context.Context, opts Options, parts []string, out *sheet.Sheet) error {
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer collector.Close()
	for _, part := range parts {
		before, err := machine.ReadCPU()
		if err != nil {
			return err
		}
		group, err := procgroup.New()
		if err != nil {
			return err
		}
		b := &bench{Options: opts, sheet: out, group: group, collector: collector.URL}
		err = map[string]func(context.Context) error{
			"start": b.start, "read": b.read, "collector": b.deadCollector, "overload": b.overload, "million": b.million,
		}[part](ctx)
		err = errors.Join(err, group.Close())
		for _, scratch := range b.scratches {
			err = errors.Join(err, scratch.Close())
		}
		if err != nil {
			return fmt.Errorf("%s: %w", part, err)
		}
		after, err := machine.ReadCPU()
		if err != nil {
			return err
		}
		noteStolen(out, part, after.StolenSince(before))
	}
	return nil
}

// noteStolen warns of a part that was measured while a hypervisor took too much of the CPU.
func noteStolen(out *sheet.Sheet, part string, share float64) {
	if share >= machine.StolenShare {
		out.Note("during %s, the host of this virtual machine gave %.0f%% of its CPU time to other machines, so run that part again", part, 100*share)
	}
}

// stack starts one, with a PostgreSQL of its own, that lasts until the part ends.
func (b *bench) stack(ctx context.Context, collector string, settings map[string]string) (*stack.Stack, error) {
	scratch, err := stack.NewScratch(ctx, stack.ScratchOptions{Programs: filepath.Dir(b.Lab), Reference: true})
	if err != nil {
		return nil, err
	}
	b.scratches = append(b.scratches, scratch)
	running, err := scratch.Start(ctx, settings, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector)
	if err != nil {
		return nil, err
	}
	return running.Stack, nil
}

// A turn does some work and returns how much of it was done a second.
type turn func(context.Context) (float64, error)

// compare checks that subject reaches a share of reference. Which goes first alternates, and the
// first pair only warms them up: a pool that is still connecting may shed.
func (b *bench) compare(ctx context.Context, what string, share float64, rounds int, subject, reference turn) error {
	turns := [2]turn{subject, reference}
	var rates [2][]float64
	var ratios []float64
	for round := range rounds + 1 {
		var pair [2]float64
		for _, side := range []int{round % 2, 1 - round%2} {
			var err error
			if pair[side], err = turns[side](ctx); err != nil && round > 0 {
				return err
			}
		}
		if round > 0 {
			rates[0], rates[1], ratios = append(rates[0], pair[0]), append(rates[1], pair[1]), append(ratios, pair[0]/pair[1])
		}
	}
	slices.Sort(ratios)
	b.sheet.Check(stats.Median(ratios) >= share, "%s: %.0f%% (target %.0f%%; middle half %.0f to %.0f%%; %.0f/s against %.0f/s)", what,
		100*stats.Median(ratios), 100*share, 100*ratios[rounds/4], 100*ratios[rounds-1-rounds/4], stats.Median(rates[0]), stats.Median(rates[1]))
	return nil
}
