package console

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/live"
)

func TestARefusalNamesThePagesButtonAndNoCommand(t *testing.T) {
	for err, want := range map[error]string{
		live.ErrSecret: "Reset",
		live.BusyError{Activity: &live.Activity{Kind: live.KindHold, Lab: "tx-scope"}}: "Reset",
		live.BusyError{Activity: &live.Activity{Kind: live.KindRun, Lab: "tx-scope"}}:  "tx-scope is running",
	} {
		text := refusal(fmt.Errorf("start: %w", err)).Error()
		assert.Contains(t, text, want)
		assert.NotContains(t, text, "'lab ")
	}
}
