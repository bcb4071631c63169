package experiment

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/secret"
	"headroom/loadtest/internal/drill/send"
	"headroom/loadtest/internal/drill/standin"
	"headroom/loadtest/internal/spring"
	"headroom/loadtest/internal/stats"
	"headroom/services/labkit/harness/procgroup"
)

const (
	// products is fewer than the shop's locks, and more than are asked for in one window. So nobody waits for a lock.
	products = 1000
	// warmUp keeps the loading of classes, which pins on every JDK, out of the window.
	warmUp     = 5 * time.Second
	healthRate = 10
	patience   = time.Minute
)

// The indexes of the requests.
const (
	quoteRequest = iota
	healthRequest
)

// quoteLog is what happened in one run. Its times count from began.
type quoteLog struct {
	began     time.Time
	slow      record.Span
	exchanges []record.Exchange
	calls     []record.Call
}

func measureQuotes(ctx context.Context, group *procgroup.Group, program spring.Program, v variant[Quoted]) (_ Quoted, err error) {
	recording := v.name + ".jfr" // The shop runs in the group's folder, whose path may hold the commas of JFR's options.
	shop, err := program.Open(ctx, group, spring.Options{
		// On JDK 21 the default client deadlocks inside synchronized, and JFR records no pin.
		Properties: []string{"spring.profiles.active=" + v.profiles, "spring.http.clients.imperative.factory=simple"},
		JVM: []string{
			fmt.Sprint("-Djdk.virtualThreadScheduler.parallelism=", Carriers),
			fmt.Sprint("-Djdk.virtualThreadScheduler.maxPoolSize=", Carriers),
			recordPins(recording),
		},
	})
	if err != nil {
		return Quoted{}, err
	}
	defer func() { err = errors.Join(err, shop.Close()) }()
	log, err := askForQuotes(ctx, shop)
	if err != nil {
		return Quoted{}, err
	}
	select {
	case <-shop.Done():
		return Quoted{}, shop.ExitError()
	default:
		_ = shop.Stop(syscall.SIGTERM, patience) // Java exits with 143 even when all is well. If not, there is no recording to read.
	}
	pins, err := readPins(ctx, group, program.JDK, filepath.Join(group.TempDir(), recording))
	if err != nil {
		return Quoted{}, err
	}
	figures := log.figures(pins)
	figures.Name, figures.JDK = v.name, program.JDK.Major
	return figures, nil
}

// askForQuotes sends a steady load, makes payment slow for QuoteWindow, and waits for the last answers.
func askForQuotes(ctx context.Context, shop *spring.Shop) (*quoteLog, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	log, clock, secrets := &quoteLog{began: time.Now()}, record.StartClock(), new(secret.Set)
	dependency := file.Dependency{Name: "payment", Listen: shop.PaymentAddr, Reply: &file.Reply{Status: http.StatusOK, Body: `{"months":12}`}}
	payment, err := standin.New(running, dependency, clock, secrets, nil)
	if err != nil {
		return nil, err
	}
	_, closePayment, err := payment.Listen()
	if err != nil {
		return nil, err
	}
	transport := send.NewTransport(nil)
	sender := send.New(running, &file.Drill{Secrets: secrets}, quoteRequests(shop.URL), send.Options{Transport: transport, Clock: clock, Deadline: patience})
	defer func() {
		stop()
		sender.Wait()
		closePayment()
		transport.CloseIdleConnections()
	}()
	loadFor := func(length time.Duration) {
		sender.Steady([]float64{quoteRequest: QuoteRate, healthRequest: healthRate})
		pause(ctx, length)
		sender.Steady(nil)
	}
	drain := func() {
		for sender.Unanswered() > 0 && ctx.Err() == nil { // The sender's deadline ends each request.
			pause(ctx, 10*time.Millisecond)
		}
	}

	sender.One(quoteRequest)
	drain()
	loadFor(warmUp)
	drain()
	payment.Set(standin.Behaviour{Delay: QuoteLatency})
	log.slow.From = clock()
	loadFor(QuoteWindow)
	log.slow.To = clock()
	payment.Set(standin.Behaviour{})
	drain()
	log.exchanges, _ = sender.Log()
	log.calls = payment.Calls(log.slow.From)
	return log, ctx.Err()
}

func quoteRequests(shop string) []file.Request {
	keys := make([]string, products)
	for i := range keys {
		keys[i] = strconv.Itoa(i)
	}
	return []file.Request{
		quoteRequest: {
			Name: "quote", Values: map[string][]string{"product": keys},
			Step: file.Step{Method: http.MethodGet, URL: shop + "/quotes/{{product}}", Contains: "months"},
		},
		healthRequest: {Name: file.HealthName, Step: file.Step{Method: http.MethodGet, URL: shop + "/livez"}},
	}
}

func (l *quoteLog) figures(pins []time.Time) Quoted {
	quotes := sent(l.exchanges, quoteRequest, l.slow)
	inTime := stats.Count(quotes, func(x record.Exchange) bool { return x.Succeeded() && l.slow.Has(x.Ended) })
	return Quoted{
		Goodput:     float64(inTime) / l.slow.Length().Seconds(),
		Failed:      len(quotes) - stats.Count(quotes, record.Exchange.Succeeded),
		Calls:       stats.Count(l.calls, func(c record.Call) bool { return c.End == record.Answered && l.slow.Has(c.Ended) }),
		CallsAtOnce: mostAtOnce(l.calls, l.slow),
		HealthP95:   p95(sent(l.exchanges, healthRequest, l.slow)),
		Pins:        stats.Count(pins, func(at time.Time) bool { return l.slow.Has(at.Sub(l.began)) }),
	}
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}
