package telemetry

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type logLine struct {
	Msg, Error, Service string
	Repeats             int
}

// logged returns the lines that log leads to, up to the exit, and how many records they stand for.
func logged(t *testing.T, log func()) (lines []logLine, records int) {
	var out bytes.Buffer
	defer slog.SetDefault(slog.Default())
	synctest.Test(t, func(*testing.T) {
		slog.SetDefault(NewLogger(&out, "shop", slog.LevelDebug))
		log()
		FlushLogs()
	})
	for text := range bytes.Lines(out.Bytes()) {
		var line logLine
		require.NoError(t, json.Unmarshal(text, &line))
		lines, records = append(lines, line), records+max(line.Repeats, 1)
	}
	return lines, records
}

func TestAFloodIsItsFirstLinesAndThenACountForEachInterval(t *testing.T) {
	lines, records := logged(t, func() {
		for i := range 25 * 900 {
			slog.Warn("not paid", "order", i, "error", fmt.Errorf("charge %d: 403", i))
			time.Sleep(time.Second / 900)
		}
	})
	assert.Equal(t, 25*900, records)
	require.Len(t, lines, firstLines+3, "two whole intervals, and the rest at the exit")
	assert.Zero(t, lines[firstLines-1].Repeats)
	assert.InDelta(t, 9000, lines[firstLines+1].Repeats, 1)
	assert.Equal(t, "charge 22499: 403", lines[firstLines+2].Error)
	assert.Equal(t, "shop", lines[firstLines+2].Service)
}

func TestAFloodHidesNoOtherErrorAndEnds(t *testing.T) {
	lines, _ := logged(t, func() {
		for range 100 {
			slog.Error("request failed", "error", errors.New("refused"))
		}
		slog.Error("request failed", "error", errors.New("rare"))
		time.Sleep(3 * repeatInterval)
		slog.Error("request failed", "error", errors.New("refused"))
	})
	assert.Equal(t, []logLine{
		{"request failed", "rare", "shop", 0}, {"request failed", "refused", "shop", 90}, {"request failed", "refused", "shop", 0},
	}, lines[firstLines:])
}

func TestLinesThatAllDifferAreBoundedTooAndAllCounted(t *testing.T) {
	word := func(n int) string {
		return strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(n))
	}
	lines, records := logged(t, func() {
		for i := range 5000 {
			slog.Warn("the same", "key", word(i))
			slog.Warn(word(i))
		}
		assert.Len(t, slog.Default().Handler().(logHandler).repeats.tallies, mostMessages+1)
	})
	assert.Equal(t, 10_000, records)
	assert.Less(t, len(lines), 200)
}

func TestEventsBelowWarningAreAllWrittenAndSoAreRepeatsOnRequest(t *testing.T) {
	lines, _ := logged(t, func() {
		for range 50 {
			slog.Info("reconciled")
		}
		LogEveryRepeat()
		for range 50 {
			slog.Error("request failed")
		}
	})
	assert.Len(t, lines, 100)
}
