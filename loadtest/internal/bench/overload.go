package bench

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/figures"
	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/model"
	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack"
)

const (
	paymentLatency = 400 * time.Millisecond
	shedMarginMS   = 25
	memoryLimitMB  = 128
)

// overload sends one stack rising multiples of what payment's bulkhead can pass.
func (b *bench) overload(ctx context.Context) error {
	program, _, err := load.FindK6()
	if err != nil {
		return err
	}
	plan := spec.Plan{Duration: b.Overload, Settings: map[string]string{"payment.latency": paymentLatency.String()}}
	s, err := b.stack(ctx, b.collector, plan.Settings)
	if err != nil {
		return err
	}
	window := spec.Window{From: b.Overload / 6, To: b.Overload}
	ceiling := *model.Setting(plan, "order.payment.permits", window) / paymentLatency.Seconds()
	limitMS := *model.Setting(plan, "order.payment.wait", window) + shedMarginMS

	var calmCPU float64
	for _, times := range []float64{1, 2, 5, 10} {
		plan.Streams = []spec.Stream{{Name: "checkout", Request: "checkout", Rate: times * ceiling, Deadline: 2 * time.Second, Until: b.Overload, MaxVUs: 400}}
		recording, slowestShed, err := recordLoad(ctx, load.Driver{Program: program, Group: b.group}, s, plan, window)
		if err != nil {
			return err
		}
		figure := func(name string) float64 {
			if value := recording.Read(figures.Of(plan.Streams)[name], window); value != nil {
				return *value
			}
			return 0
		}
		got := recording.Measured(0, window)
		sent := got.Goodput + got.Shed + got.Pending + got.Failed
		b.sheet.Check(got.Goodput >= 0.95*ceiling && sent >= 0.97*got.Offered, "checkout at %.0f× payment's ceiling (%.0f/s sent): goodput is %.1f%% of it (target 95%%)",
			times, sent, 100*got.Goodput/ceiling)
		if times == 1 {
			calmCPU = figure("order.cpu")
			continue
		}
		p99 := figure("checkout.shed_p99_ms")
		b.sheet.Check(got.Shed > 0 && p99 <= limitMS, "  a shed request is answered in %.0f ms at p99, and %d ms at most (target %.0f ms)", p99, slowestShed.Milliseconds(), limitMS)
		if times < 10 {
			continue
		}
		shedCost, servedCost := (figure("order.cpu")-calmCPU)/got.Shed, calmCPU/ceiling
		b.sheet.Check(shedCost < servedCost/2, "  shedding one costs order %.2f ms of CPU, and serving one %.2f ms (target under half)", 1000*shedCost, 1000*servedCost)
		if figure("order.memory_mb") == 0 && figure("order.goroutines") > 0 { // as on macOS without cgo
			b.sheet.Note("  peak resident MB: not measured, since the services do not report it on this system")
			continue
		}
		within, sizes := true, []string{}
		for _, service := range catalog.Services {
			mb := figure(service.Name + ".memory_mb")
			within, sizes = within && 0 < mb && mb < memoryLimitMB, append(sizes, fmt.Sprintf("%s %.0f", service.Name, mb))
		}
		b.sheet.Check(within, "  peak resident MB: %s (target %d)", strings.Join(sizes, ", "), memoryLimitMB)
	}
	return nil
}

// recordLoad runs a plan's load, and scrapes every service each second as Prometheus would.
func recordLoad(ctx context.Context, driver load.Driver, s *stack.Stack, plan spec.Plan, w spec.Window) (_ *figures.Recording, slowestShed time.Duration, _ error) {
	recording := figures.NewRecording(plan)
	var scraping sync.WaitGroup
	defer scraping.Wait()
	ctx, cancel := context.WithTimeout(ctx, plan.Duration+time.Minute)
	defer cancel()
	keepScraping := func(start time.Time) {
		for ticks := time.Tick(time.Second); ctx.Err() == nil; <-ticks {
			for service := range s.Services {
				if read, err := scrape.Read(ctx, s, service); err == nil {
					recording.AddScrape(service, time.Since(start), read)
				}
			}
		}
	}
	err := driver.RunOn(ctx, s, load.Load{
		Streams: plan.Streams, Duration: plan.Duration,
		OnStart: func(start time.Time) { scraping.Go(func() { keepScraping(start) }) },
		OnSample: func(sample load.Sample) {
			recording.AddSample(sample)
			if sample.Outcome == load.Shed && sample.End >= w.From {
				slowestShed = max(slowestShed, sample.Latency)
			}
		},
	})
	return recording, slowestShed, err
}
