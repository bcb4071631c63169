package load

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"headroom/loadtest/internal/stack"
	"headroom/services/labkit/harness/toolpath"
)

var k6Version = regexp.MustCompile(`\bv((\d+)\.\d+\S*)`)

// FindK6 returns the preferred k6 of version 1.0 or later. Its error says how to install one,
// after the first line.
func FindK6() (path, version string, err error) {
	var passed []string
	for _, path := range toolpath.Find("k6") {
		cmd := exec.Command(path, "version")
		cmd.Env = append(os.Environ(), "K6_NO_USAGE_REPORT=true")
		out, _ := cmd.Output()
		switch match := k6Version.FindStringSubmatch(string(out)); {
		case match == nil:
			passed = append(passed, "one that does not run at "+path)
		case match[2] == "0":
			passed = append(passed, match[1]+" at "+path)
		default:
			return path, match[1], nil
		}
	}
	others := ""
	if len(passed) > 0 {
		others = " (found " + strings.Join(passed, ", ") + ")"
	}
	return "", "", fmt.Errorf("no k6 of version 1.0 or later is installed%s\n%s", others, stack.K6Advice())
}
