package chaos

import (
	"context"
	"time"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/stats"
)

// A Trend is the medians of one figure of a service, in the second quarter of a soak and in the last.
// The first is left for pools and caches to fill.
type Trend struct {
	Service, Figure string
	Early, Late     float64
}

// Resident is the figure that counts mapped files too, such as payment's ledger, and so may grow.
const Resident = "resident MB"

// Flat allows a tenth more, and 4 on top for small figures.
func (t Trend) Flat() bool { return t.Late <= 1.1*t.Early+4 }

var trendFigures = []string{"goroutines", "descriptors", "MB held by Go", Resident}

func readFigures(s scrape.Metrics) []float64 {
	return []float64{
		s.Sum("go_goroutines"), s.Sum("process_open_fds"),
		(s.Sum("go_memstats_sys_bytes") - s.Sum("go_memstats_heap_released_bytes")) / 1e6, s.Sum("process_resident_memory_bytes") / 1e6,
	}
}

// soak gives each quarter every non-fatal fault, in the same order, and takes readings between them.
func (r *chaos) soak(ctx context.Context) error {
	const quarters, readingsPerFault = 4, 10
	readings := map[Trend]*[quarters][]float64{}
	for quarter := range quarters {
		for _, fault := range nonFatal {
			began := time.Now()
			if err := r.injectAndRecover(ctx, fault); err != nil {
				return err
			}
			rest := r.Soak/time.Duration(quarters*len(nonFatal)) - time.Since(began)
			for range readingsPerFault {
				if err := pause(ctx, rest/readingsPerFault); err != nil {
					return err
				}
				for _, service := range catalog.Services {
					metrics, err := scrape.Read(ctx, r.stack.Stack, service.Name)
					if err != nil {
						return err
					}
					for i, value := range readFigures(metrics) {
						key := Trend{Service: service.Name, Figure: trendFigures[i]}
						if readings[key] == nil {
							readings[key] = new([quarters][]float64)
						}
						readings[key][quarter] = append(readings[key][quarter], value)
					}
				}
			}
		}
	}
	for _, service := range catalog.Services {
		for _, figure := range trendFigures {
			series := readings[Trend{Service: service.Name, Figure: figure}]
			r.report.Trends = append(r.report.Trends, Trend{service.Name, figure, stats.Median(series[1]), stats.Median(series[quarters-1])})
		}
	}
	return nil
}
