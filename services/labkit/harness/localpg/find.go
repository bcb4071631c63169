package localpg

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"headroom/services/labkit/harness/toolpath"
)

const oldestMajor, newestMajor = 15, 18

// ErrNotInstalled means that no supported PostgreSQL server was found.
var ErrNotInstalled = errors.New("no PostgreSQL 15 to 18 server is installed")

// Most packages keep the server's programs off PATH.
var usualFolders = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/usr/libexec/postgresql*",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) ((\d+)\S*)`)

// An Installation is one copy of PostgreSQL's server programs.
type Installation struct {
	Dir     string
	Version string
	Major   int
}

func (i Installation) program(name string) string { return filepath.Join(i.Dir, name) }

// Find returns the preferred installation of a supported version.
func Find() (Installation, error) {
	install, others, ok := find(func(major int) bool { return oldestMajor <= major && major <= newestMajor })
	if !ok {
		return install, fmt.Errorf("%w%s", ErrNotInstalled, others)
	}
	return install, nil
}

// findFor returns an installation that can open data written by a major version.
func findFor(dir, version string) (Installation, error) {
	install, others, ok := find(func(major int) bool { return strconv.Itoa(major) == version })
	if !ok {
		return install, fmt.Errorf("the data in %s needs PostgreSQL %s, which is not installed%s: install it, or use another data folder",
			dir, version, others)
	}
	return install, nil
}

// find also describes the installations that it passed over.
func find(suits func(major int) bool) (install Installation, others string, ok bool) {
	var passed []string
	for _, path := range toolpath.Find("postgres", usualFolders...) {
		dir := filepath.Dir(path)
		if _, err := exec.LookPath(filepath.Join(dir, "initdb")); err != nil {
			continue
		}
		out, _ := exec.Command(path, "--version").Output()
		match := versionPattern.FindStringSubmatch(string(out))
		if match == nil {
			passed = append(passed, "one that does not run in "+dir)
			continue
		}
		if major, _ := strconv.Atoi(match[2]); suits(major) {
			return Installation{Dir: dir, Version: match[1], Major: major}, "", true
		}
		passed = append(passed, match[1]+" in "+dir)
	}
	if len(passed) > 0 {
		others = " (found " + strings.Join(passed, ", ") + ")"
	}
	return Installation{}, others, false
}
