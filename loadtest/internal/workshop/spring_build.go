package workshop

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"headroom/loadtest/internal/spring"
	"headroom/services/labkit/harness/procgroup"
)

// notSource are left out of a build. A class that an IDE left in target would otherwise be packaged.
var notSource = []string{"target", ".idea", ".git", attempts, reports}

// sources is a project's folder without notSource.
type sources struct{ fs.FS }

func (s sources) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(s.FS, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		isLink := entry.Type()&fs.ModeSymlink != 0 // such as an editor's lock
		return isLink || name == "." && slices.Contains(notSource, entry.Name())
	}), err
}

func (w *Workspace) buildSpring(ctx context.Context, group *procgroup.Group) (*spring.Program, error) {
	program, err := spring.Build(ctx, group, sources{os.DirFS(w.Dir)})
	if failed, ok := errors.AsType[*spring.BuildError](err); ok {
		return nil, explainMaven(failed.Output, w.Dir)
	}
	return program, err
}

var (
	noDownload = regexp.MustCompile(`(?m)^.*(Could not transfer|Could not find artifact|could not be resolved|in offline mode).*$`)
	// javacMessage has the file, the line, and the message with its indented lines.
	javacMessage = regexp.MustCompile(`(?m)^\[ERROR\] \S*?(src/main/.+?\.java):\[(\d+),\d+\] (.*(?:\n  .*)*)`)
	mavenError   = regexp.MustCompile(`(?m)^\[(?:ERROR|FATAL)\] .*\w.*$`)
)

// explainMaven returns a compileError if the project is to blame for what Maven printed.
func explainMaven(output, dir string) error {
	var places, messages []string
	for _, match := range javacMessage.FindAllStringSubmatch(output, -1) {
		firstLine, _, _ := strings.Cut(match[0], "\n")
		if !slices.Contains(places, firstLine) { // Maven prints each twice
			places = append(places, firstLine)
			messages = append(messages, fmt.Sprintf("%s:%s: %s", filepath.Join(dir, match[1]), match[2], match[3]))
		}
	}
	if len(messages) > 0 {
		return compileError(strings.Join(messages, "\n"))
	}
	if line := noDownload.FindString(output); line != "" {
		return fmt.Errorf("a download that Maven needs cannot be had. If you added a dependency, check its name and version. "+
			"Otherwise run this once with a network:\n  mvn -f '%s' package\n%.600s", strings.ReplaceAll(dir, "'", `'\''`), line)
	}
	own, _, _ := strings.Cut(output, "[ERROR] To see the full stack trace")
	if lines := mavenError.FindAllString(own, 10); len(lines) > 0 {
		return compileError(strings.Join(lines, "\n"))
	} else if strings.Contains(output, "shop.jar") {
		return compileError(strings.TrimSpace(output) + "\nHint: Keep the finalName shop and the spring-boot-maven-plugin in pom.xml.")
	}
	return fmt.Errorf("mvn did not run:\n%.1000s", output)
}

// A springLog is the file that has a shop's output.
type springLog string

var (
	failureAnalysis = regexp.MustCompile(`(?s)APPLICATION FAILED TO START.*?Description:\s*(.*?)\s*(?:Action:|$)`)
	thrown          = regexp.MustCompile(`(?m)^(?:Caused by: |Exception in thread "main" )?((?:\w+\.)+[\w$]*(?:Exception|Error)\b.*(?:\n in '.*)*)`)
)

func (l springLog) size() int {
	text, _ := os.ReadFile(string(l))
	return len(text)
}

// cause returns what Spring last gave as the cause of a failure, after the first skip bytes. It may be empty.
func (l springLog) cause(skip int) string {
	text, _ := os.ReadFile(string(l)) // a failure is reported without its log too
	for _, pattern := range []*regexp.Regexp{failureAnalysis, thrown} {
		if found := pattern.FindAllSubmatch(text[min(skip, len(text)):], -1); found != nil {
			return fmt.Sprintf("%.1000s", found[len(found)-1][1])
		}
	}
	return ""
}
