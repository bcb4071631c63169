package bench

import (
	"context"
	"net"
	"os/exec"
	"path/filepath"

	"headroom/loadtest/internal/stack"
	"headroom/services/labkit/harness/freeport"
)

func (b *bench) samples(url string) turn { return b.wrk(url, "read", "1", "100") }

// The targets for an order read, as shares of the two baselines.
const ofBare, ofStock = 0.78, 1.1

func (b *bench) read(ctx context.Context) error {
	s, err := b.stack(ctx, b.collector, nil)
	if err != nil {
		return err
	}
	if err := b.readAgainst(ctx, s, "bare gin and pgxpool", ofBare, b.Lab, "baseline"); err != nil {
		return err
	}
	stock, err := exec.LookPath(filepath.Join(filepath.Dir(b.Lab), "order-stock"))
	if err != nil {
		b.sheet.Note("not measured: an order read against otelgin and otelpgx. That needs bin/order-stock, which `make build` makes in a clone")
		return nil
	}
	return b.readAgainst(ctx, s, "gin and pgxpool with stock otelgin and otelpgx", ofStock, stock)
}

// readAgainst starts a baseline on the stack's database. Its address is its last argument.
func (b *bench) readAgainst(ctx context.Context, s *stack.Stack, name string, share float64, program string, args ...string) error {
	port, err := freeport.Reserve(1)
	if err != nil {
		return err
	}
	defer port.Release()
	addr := freeport.Addr(port.Ports[0])
	cmd := exec.Command(program, append(args, addr)...)
	cmd.Env = []string{"GOMAXPROCS=2", "GOMEMLIMIT=1GiB", "ORDER_DATABASE_URL=" + s.Database, "OTEL_EXPORTER_OTLP_ENDPOINT=" + b.collector} // as order has
	baseline, err := b.group.Spawn(name, cmd, nil)
	if err != nil {
		return err
	}
	defer baseline.Kill()
	if err := stack.AwaitListening(ctx, baseline, addr); err != nil {
		return err
	}
	return b.compare(ctx, "an order read, against "+name, share, b.Rounds, b.samples(s.Services["order"].URL), b.samples("http://"+addr))
}

// deadCollector uses the worst kind: one that takes connections and never answers.
func (b *bench) deadCollector(ctx context.Context) error {
	silent, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer silent.Close()
	dead, err := b.stack(ctx, "http://"+silent.Addr().String(), nil)
	if err != nil {
		return err
	}
	alive, err := b.stack(ctx, b.collector, nil)
	if err != nil {
		return err
	}
	return b.compare(ctx, "reads with a dead trace collector, against a live one", 0.97, b.Rounds,
		b.samples(dead.Services["order"].URL), b.samples(alive.Services["order"].URL))
}
