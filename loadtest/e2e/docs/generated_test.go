// Package docs keeps the documents true: their commands, their links and their generated parts.
package docs

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the docs")

const root = "../../.."

// requireGenerated compares what follows a heading in a page, to its end.
func requireGenerated(t *testing.T, page, heading, want string) {
	file := filepath.Join(root, page)
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	before, got, found := strings.Cut(string(text), heading+"\n\n")
	require.True(t, found, heading)
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(before+heading+"\n\n"+want), 0o600))
		return
	}
	require.Equal(t, want, got, "run: go test ./loadtest/e2e/docs -update")
}

func builtIn(t *testing.T) []*spec.Lab {
	labs, err := labfile.BuiltIn()
	require.NoError(t, err)
	return labs
}

func TestTheSheetHasEveryLabsQuestionAndAnswer(t *testing.T) {
	var questions, answers strings.Builder
	for i, lab := range builtIn(t) {
		choices, right := lab.Ballot()
		require.NotEmpty(t, choices, lab.Name)
		require.NotEmpty(t, lab.Answer, lab.Name)
		fmt.Fprintf(&questions, "**%d. %s.** %s\n\n", i+1, lab.Name, lab.Question)
		for j, choice := range choices {
			fmt.Fprintf(&questions, "- [ ] %c. %s\n", 'A'+j, choice)
		}
		questions.WriteString("\n")
		fmt.Fprintf(&answers, "%d. **%s: %c.** %s\n", i+1, lab.Name, 'A'+right, lab.Answer)
	}
	requireGenerated(t, "docs/questions.md", "## Questions",
		questions.String()+"<div style=\"break-before: page\"></div>\n\n## Answers\n\n"+answers.String())
}

func TestEveryRecordingConfirmsTodaysClaims(t *testing.T) {
	for _, lab := range builtIn(t) {
		read, err := result.Read(strings.NewReader(lab.Recorded))
		require.NoError(t, err, lab.Name)
		recording := read[0]

		assert.Equal(t, result.Confirmed, recording.Verdict, lab.Name)
		require.Len(t, recording.Claims, len(lab.Short.Claims), "%s has changed since it was recorded", lab.Name)
		for i, claim := range lab.Short.Claims {
			recorded := recording.Claims[i]
			assert.Equal(t, []any{claim.Text, claim.AtLeast, claim.AtMost}, []any{recorded.Text, recorded.AtLeast, recorded.AtMost}, lab.Name)
		}
	}
}
