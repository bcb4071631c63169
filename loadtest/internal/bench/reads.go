package bench

import (
	"context"
	"net"
	"os/exec"

	"headroom/loadtest/internal/stack"
	"headroom/services/labkit/harness/freeport"
)

func (b *bench) samples(url string) turn { return b.wrk(url, "read", "1", "100") }

func (b *bench) read(ctx context.Context) error {
	s, err := b.stack(ctx, b.collector, nil)
	if err != nil {
		return err
	}
	port, err := freeport.Reserve(1)
	if err != nil {
		return err
	}
	defer port.Release()
	addr := freeport.Addr(port.Ports[0])
	cmd := exec.Command(b.Lab, "baseline", addr)
	cmd.Env = []string{"GOMAXPROCS=2", "GOMEMLIMIT=1GiB", "ORDER_DATABASE_URL=" + s.Database} // as a scratch service has
	bare, err := b.group.Spawn("the bare handler", cmd, nil)
	if err != nil {
		return err
	}
	defer bare.Kill()
	if err := stack.AwaitListening(ctx, bare, addr); err != nil {
		return err
	}
	return b.compare(ctx, "an order read, against bare gin and pgxpool", 0.85, b.Rounds, b.samples(s.Services["order"].URL), b.samples("http://"+addr))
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
