package observe

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/result"
)

const profile = `goroutine profile: total 13
12 @ 0x1 0x2 0x3 0x4
#	0x1	sync.(*Mutex).Lock+0x1f					/go/src/sync/mutex.go:46
#	0x2	headroom/services/platform/dbpool.(*Pool).Use+0x5c	/my src/dbpool/use.go:26
#	0x3	headroom/services/order/internal/api.API.find+0x8d	/my src/api/api.go:142
#	0x4	headroom/services/platform/server.logRequest+0x2	/my src/server/router.go:108

1 @ 0x5
#	0x5	headroom/services/platform/server.serve+0x2	/my src/server/server.go:137
`

func TestAProfileIsCutToOurFramesInsideAHandler(t *testing.T) {
	require.Equal(t, []result.Stack{{Count: 12, Frames: []string{"dbpool.(*Pool).Use  use.go:26", "api.API.find  api.go:142"}}}, ParseStacks(profile))
}

func FuzzEveryStackEndsAtItsHandler(f *testing.F) {
	for _, seed := range []string{profile, profile[:200], strings.Replace(profile, "12 @", "x @", 1), "\n\n\n", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		stacks := ParseStacks(text)
		require.LessOrEqual(t, len(stacks), strings.Count(text, "@"))
		for _, s := range stacks {
			require.NotEmpty(t, s.Frames)
			for i, frame := range s.Frames {
				require.Equal(t, i == len(s.Frames)-1, isHandler(frame), frame)
				require.NotContains(t, frame, "\n")
			}
		}
	})
}
