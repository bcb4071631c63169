package docs

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/cli"
	"headroom/loadtest/internal/live"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/workshop"
)

// pages returns every Markdown file of the project by its path.
func pages(t *testing.T) map[string]string {
	all := map[string]string{}
	for _, top := range []string{"README.md", "docs", "deploy", "loadtest/labs", "loadtest/exercises"} {
		require.NoError(t, filepath.WalkDir(filepath.Join(root, top), func(file string, _ fs.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(file, ".md") {
				var text []byte
				text, err = os.ReadFile(file)
				all[file] = string(text)
			}
			return err
		}))
	}
	return all
}

var (
	codeBlock   = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	codeLine    = regexp.MustCompile("(?m)^    (\\S.*)$|`([^`\n]+)`")
	labCommand  = regexp.MustCompile(`^(?:docker compose exec lab |bin/)?lab ([^#>&|]+)`)
	makeCommand = regexp.MustCompile(`^(?:[A-Z]+=\S+ )?make ([a-z-]+)`)
	placeholder = regexp.MustCompile(`\b[A-Z]{3,}\b|name=value`)
)

// code returns each line of shell in a page, and each piece of code within a sentence.
func code(page string) (lines []string) {
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		lines = append(lines, strings.Split(strings.ReplaceAll(block[1], "\\\n", ""), "\n")...)
	}
	for _, match := range codeLine.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		lines = append(lines, match[1]+match[2])
	}
	return lines
}

func TestEveryCommandInTheDocsNamesWhatExists(t *testing.T) {
	makefile, err := os.ReadFile(filepath.Join(root, "Makefile"))
	require.NoError(t, err)
	labs := map[string]*spec.Lab{}
	for _, lab := range builtIn(t) {
		labs[lab.Name] = lab
	}
	checked := 0
	for file, page := range pages(t) {
		for _, line := range code(page) {
			if target := makeCommand.FindStringSubmatch(line); target != nil {
				assert.Contains(t, string(makefile), "\n"+target[1]+":", "%s: %s", file, line)
			}
			if command := labCommand.FindStringSubmatch(line); command != nil && !placeholder.MatchString(command[1]) {
				checked++
				t.Run(filepath.Base(file)+"/"+command[1], func(t *testing.T) { checkCommand(t, labs, strings.Fields(command[1])) })
			}
		}
	}
	assert.Greater(t, checked, 60)
}

func checkCommand(t *testing.T, labs map[string]*spec.Lab, words []string) {
	lab := cli.Command()
	lab.InitDefaultHelpCmd()
	lab.InitDefaultCompletionCmd()
	command, rest, err := lab.Find(words)
	command.InitDefaultHelpFlag()
	require.NoError(t, err)
	require.NoError(t, command.ParseFlags(rest))
	args := command.Flags().Args()
	pairs, _ := command.Flags().GetStringArray("set")

	switch name := command.Name(); {
	case name == "set":
		pairs = args
	case name == "hold" && len(args) == 2:
		require.Contains(t, labs, args[0])
		_, err = live.LabWindow{Lab: labs[args[0]]}.Settings(args[1])
	case name == "run" || name == "show":
		for _, arg := range args {
			assert.True(t, labs[arg] != nil || strings.Contains(arg, "/"), "no lab is called %s", arg)
		}
	case len(args) == 1 && (name == "exercise" || name == "check" || name == "hint"):
		_, err = workshop.Find(args[0])
	}
	require.NoError(t, err)
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		_, err := catalog.Parse(name, value)
		assert.NoError(t, err)
	}
}
