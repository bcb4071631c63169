package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
)

var (
	errFull   = errors.New("too many payments")
	errOutage = errors.New("payment is failing")
)

func (s *shop) buy(ctx context.Context) (any, error) {
	if !s.permits.TryAcquire(1) {
		return nil, errFull
	}
	defer s.permits.Release(1)

	var db querier = s.db
	if s.holdsConnection {
		conn, err := s.db.Conn(ctx)
		if err != nil {
			return nil, err
		}
		defer conn.Close()
		db = conn
	}
	var id int64
	_, err := s.bounded(func(ctx context.Context) (any, error) {
		return nil, db.QueryRowContext(ctx, insertOrder, "pending").Scan(&id)
	})(ctx)
	if err != nil {
		return nil, err
	}
	status, unpaid := "paid", s.charge(ctx, id)
	if unpaid != nil {
		status = "failed"
	}
	_, err = s.bounded(func(ctx context.Context) (any, error) {
		if errors.Is(unpaid, errOutage) && oneIn(s.leaksConnection, &s.paymentErrors) {
			conn, err := s.db.Conn(ctx)
			if err != nil {
				return nil, err
			}
			return conn.ExecContext(ctx, setStatus, id, status)
		}
		return db.ExecContext(ctx, setStatus, id, status)
	})(ctx)
	return id, errors.Join(unpaid, err)
}

func (s *shop) charge(ctx context.Context, order int64) error {
	body := strings.NewReader(fmt.Sprintf(`{"order": %d}`, order))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv("PAYMENT_URL")+"/charges", body)
	if err != nil {
		return err
	}
	response, err := s.payment.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	switch {
	case response.StatusCode >= http.StatusInternalServerError:
		return errOutage
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("payment answered %s", response.Status)
	}
	return err
}
