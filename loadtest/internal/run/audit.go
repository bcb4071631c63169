package run

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/audit"
	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/figures"
	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/machine"
	"headroom/loadtest/internal/stack"
)

const (
	// settleTime bounds the wait for pending orders. Those that outlast it break no rule.
	settleTime = 2 * time.Second
	auditTime  = time.Minute
)

func (t *trial) checkMoney(ctx context.Context, s *stack.Stack) error {
	t.progress.status("%s: auditing", t.variant.Name)
	ctx, cancel := context.WithTimeout(ctx, auditTime)
	defer cancel()
	if err := s.Patch(ctx, calm()); err != nil {
		return fmt.Errorf("calming the stubs: %w", err)
	}
	if err := t.settle(ctx, s); err != nil {
		return fmt.Errorf("waiting for pending orders: %w", err)
	}
	report, err := audit.Run(ctx, s)
	if err != nil {
		return fmt.Errorf("auditing: %w", err)
	}
	t.audit = &report
	t.recording.AddFact(figures.ChargedTwice, float64(report.ChargedTwice))
	t.recording.AddFact(figures.Unmatched, float64(report.Unmatched))
	t.recording.AddFact(figures.LeftPending, float64(report.Pending))
	return nil
}

// settle gives pending orders their time, and gives it again if a stall took it from them.
func (t *trial) settle(ctx context.Context, s *stack.Stack) error {
	earlier := len(t.monitor.Stalls())
	settling, cancel := context.WithTimeout(ctx, settleTime)
	defer cancel()
	if err := audit.Settle(settling, s); err == nil || settling.Err() == nil {
		return err
	}
	if slices.ContainsFunc(t.monitor.Stalls()[earlier:], func(s load.Stall) bool { return s.Length >= machine.LongStall }) {
		return t.settle(ctx, s)
	}
	return nil
}

// calm is the settings under which a backlog clears at once, so that the audit sees how it ended.
func calm() map[string]string {
	values := map[string]string{"order.reconcile.interval": "100ms"}
	cures := map[string]string{"latency": "0s", "error_rate": "0", "lose_reply_rate": "0"}
	for _, service := range catalog.Services {
		for name := range catalog.Defaults() {
			if setting, ok := strings.CutPrefix(name, service.Name+"."); ok && service.Stub && cures[setting] != "" {
				values[name] = cures[setting]
			}
		}
	}
	return values
}
