package spring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"headroom/loadtest/internal/drill"
	"headroom/loadtest/internal/drill/causes"
	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/result"
)

// A checkout that payment did not answer is a 202, so only a 201 is a success.
const drillFile = `schema: 1
name: shop
database: ${DATABASE}
health: %[1]s/livez
dependencies:
  - {name: payment, listen: %[2]q, reply: {status: 200, body: "{}"}}
requests:
  - {name: buy, method: POST, url: "%[1]s/buy", body: {sku: A-1, quantity: 1}, expect: 201}
  - {name: last, url: "%[1]s/last"}
`

// DrillOptions have the meanings of a drill file's keys, and its defaults if they are zero.
type DrillOptions struct {
	// BuyRate is for POST /buy, and LastRate for GET /last.
	BuyRate       float64       `yaml:"buy_rate"`
	LastRate      float64       `yaml:"last_rate"`
	TimeoutWithin time.Duration `yaml:"timeout_within"`
	LimitWithin   int           `yaml:"limit_within"`
	RecoverWithin time.Duration `yaml:"recover_within"`
	// SkipErrors leaves out the phases in which payment fails. Crashes, leaks and retries are then not looked for.
	SkipErrors bool `yaml:"skip_errors"`
	// OnlyPool only queues requests for the database's connections. The shop must have been opened with Relay.
	OnlyPool bool `yaml:"only_pool"`
}

// Drill does to the shop what lab drill would, and tells progress of each step.
func (s *Shop) Drill(ctx context.Context, o DrillOptions, progress func(line string)) (_ *result.Drill, _ *record.Record, err error) {
	d, err := file.Parse("drill.yaml", fmt.Sprintf(drillFile, s.URL, s.PaymentAddr), file.Options{Getenv: func(string) string { return s.Database }})
	if err != nil {
		return nil, nil, err
	}
	payment := &d.Dependencies[0]
	payment.TimeoutWithin, payment.LimitWithin = cmp.Or(o.TimeoutWithin, payment.TimeoutWithin), cmp.Or(o.LimitWithin, payment.LimitWithin)
	d.Requests[0].Rate, d.Requests[1].Rate = o.BuyRate, o.LastRate
	d.RecoverWithin, d.SkipErrors = cmp.Or(o.RecoverWithin, d.RecoverWithin), o.SkipErrors
	if d.OnlyPool = o.OnlyPool; o.OnlyPool {
		d.Relay = &file.Relay{Listen: s.relay.Addr(), TimeoutWithin: payment.TimeoutWithin, LimitWithin: payment.LimitWithin}
		s.relay.Close()
		defer func() { err = errors.Join(err, s.openRelay(d.Relay.Listen)) }()
	}

	started := time.Now()
	recorded, err := drill.Run(ctx, d, progress)
	if err != nil {
		return nil, nil, err
	}
	res := causes.Judge(recorded, nil)
	res.Started, res.Seconds = started, time.Since(started).Seconds()
	return res, recorded, nil
}
