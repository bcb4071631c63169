package machine

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachSecondOfAFamilyCountsOnce(t *testing.T) {
	parent := func(used, reaped float64) process { return process{pid: 1, used: used, reaped: 100 + reaped} }
	child := func(used float64) process { return process{pid: 2, used: used} }
	for name, c := range map[string]struct {
		readings [][]process
		want     []float64
	}{
		"a child ends":                 {[][]process{{parent(1, 0), child(4)}, {parent(1, 5)}}, []float64{5, 6}},
		"it ends during a reading":     {[][]process{{parent(1, 0), child(4)}, {parent(1, 0)}, {parent(1, 5)}}, []float64{5, 5, 6}},
		"it lives between two":         {[][]process{{parent(1, 0)}, {parent(1, 2)}}, []float64{1, 3}},
		"nobody of ours waits for it":  {[][]process{{parent(1, 0), child(4)}, {parent(2, 0)}}, []float64{5, 6}},
		"it gives no time as it exits": {[][]process{{parent(1, 0), child(4)}, {parent(1, 0), child(0)}}, []float64{5, 5}},
	} {
		var a account
		var got []float64
		for _, family := range c.readings {
			got = append(got, a.update(family))
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestAProcessMayHaveAnyName(t *testing.T) {
	p, err := parseStat("42 (a) b (c) S 7 42 42 0 -1 4194304 9 9 0 0 150 50 300 100 20 0 1 0 5\n")
	require.NoError(t, err)
	assert.Equal(t, process{pid: 42, parent: 7, used: 2, reaped: 4}, p)
	_, err = parseStat("")
	assert.Error(t, err)
}

// PostgreSQL's backends are such grandchildren.
func TestAGrandchildCountsWhileItRunsAndAnAncestorNever(t *testing.T) {
	var d descendants
	_, err := d.seconds(t.Context())
	require.NoError(t, err)
	// The loop ends with its parent, or at its limit of CPU time.
	shell := exec.Command("sh", "-c", `ulimit -t 20; (while kill -0 $$; do :; done) & wait`)
	require.NoError(t, shell.Start())
	defer func() { _, _ = shell.Process.Kill(), shell.Wait() }()

	require.Eventually(t, func() bool {
		_, err := d.seconds(t.Context())
		for _, p := range d.last {
			if p.parent == shell.Process.Pid && p.used >= 0.2 {
				return err == nil
			}
		}
		return false
	}, time.Minute, 50*ms)
	assert.NotContains(t, d.last, os.Getppid())
}
