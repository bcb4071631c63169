package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/cli"
)

func TestEveryVisibleCommandHasAGroup(t *testing.T) {
	lab := cli.Command()
	lab.InitDefaultHelpCmd()
	lab.InitDefaultCompletionCmd()
	for _, command := range lab.Commands() {
		assert.True(t, command.Hidden || lab.ContainsGroup(command.GroupID), "lab %s has no group", command.Name())
	}
}

func TestTheHelpListsCommandsInTheOrderOfUse(t *testing.T) {
	var out, errs strings.Builder
	require.Zero(t, cli.Main(t.Context(), []string{"--help"}, &out, &errs), errs.String())
	assert.Regexp(t, `(?s)\nLearn:\n.*\nTeach:\n.*\nUse at work:\n.*\nLook up:\n.*\nChange Headroom:\n`, out.String())
	assert.Regexp(t, `(?s)\n  exercise .*\n  check .*\n  hint `, out.String())
}
