package stack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"time"
)

// ledgerSilence bounds each wait for more of the ledger. Nothing bounds the whole, which may be any length.
const ledgerSilence = 30 * time.Second

// A Charge is money that the payment provider has taken and not given back.
type Charge struct {
	OrderID     int64 `json:"order_id"`
	AmountCents int64 `json:"amount_cents"`
}

// Ledger returns all of Charges at once, for a stack that has few.
func (s *Stack) Ledger(ctx context.Context) ([]Charge, error) {
	charges := []Charge{}
	for charge, err := range s.Charges(ctx) {
		if err != nil {
			return nil, err
		}
		charges = append(charges, charge)
	}
	return charges, nil
}

// Charges yields the payment provider's own record, by order, as it arrives. Each range over it is a
// new reading. An error comes last.
func (s *Stack) Charges(ctx context.Context) iter.Seq2[Charge, error] {
	return func(yield func(Charge, error) bool) {
		if err := s.readLedger(ctx, ledgerSilence, func(c Charge) bool { return yield(c, nil) }); err != nil {
			yield(Charge{}, fmt.Errorf("read the ledger: payment: %w", err))
		}
	}
}

func (s *Stack) readLedger(ctx context.Context, silence time.Duration, yield func(Charge) bool) error {
	endpoint, ok := s.Services["payment"]
	if !ok {
		return errors.New("the stack has no such service")
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	request, err := adminRequest(ctx, "payment", http.MethodGet, endpoint.Admin+"/ledger", nil)
	if err != nil {
		return err
	}
	alarm := time.AfterFunc(silence, func() { cancel(fmt.Errorf("it sent nothing for %s", silence)) })
	defer alarm.Stop()
	response, err := (&http.Client{Transport: client.Transport}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		_, err := readAnswer(request, response)
		return err
	}
	return decodeCharges(watchedReader{response.Body, alarm, silence}, yield)
}

func decodeCharges(r io.Reader, yield func(Charge) bool) error {
	decoder := json.NewDecoder(r)
	if token, err := decoder.Token(); token != json.Delim('[') {
		return cmp.Or(err, errors.New("the answer is not a list"))
	}
	for last := int64(0); decoder.More(); {
		var charge Charge
		if err := decoder.Decode(&charge); err != nil {
			return err
		}
		if charge.OrderID < last {
			return fmt.Errorf("the list is not sorted: order %d comes after %d", charge.OrderID, last)
		}
		if last = charge.OrderID; !yield(charge) {
			return nil
		}
	}
	if _, err := decoder.Token(); err != nil {
		return fmt.Errorf("the list was cut short: %w", err)
	}
	return nil
}

// A watchedReader runs its alarm only during a read, so a slow caller does not set it off.
type watchedReader struct {
	body    io.Reader
	alarm   *time.Timer
	silence time.Duration
}

func (r watchedReader) Read(p []byte) (int, error) {
	r.alarm.Reset(r.silence)
	defer r.alarm.Stop()
	return r.body.Read(p)
}
