package stack

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"headroom/services/labkit/harness/procgroup"
)

const readyTimeout = time.Minute

// AwaitListening returns once a child that is starting accepts connections at addr, or has ended.
func AwaitListening(ctx context.Context, child *procgroup.Child, addr string) error {
	return await(ctx, child, func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

func awaitReady(ctx context.Context, child *procgroup.Child, url string) error {
	return await(ctx, child, func(ctx context.Context) error { return probe(ctx, url) })
}

func await(ctx context.Context, child *procgroup.Child, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for {
		err := ready(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-child.Done():
			return child.ExitError()
		case <-ctx.Done():
			return fmt.Errorf("%w (last attempt: %w)", ctx.Err(), err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func probe(ctx context.Context, url string) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err == nil {
		_, err = send(request)
	}
	return err
}
