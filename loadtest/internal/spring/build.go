// Package spring builds a Spring Boot project with Maven, and runs it on loopback.
package spring

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"headroom/loadtest/internal/stack"
	"headroom/services/labkit/harness/jdk"
	"headroom/services/labkit/harness/procgroup"
)

// A Program is a project that has been built.
type Program struct {
	// JDK built it, and runs it unless it is replaced.
	JDK jdk.JDK
	jar string
}

// A BuildError has what Maven printed.
type BuildError struct{ Output string }

func (e *BuildError) Error() string { return "Maven could not build the project:\n" + e.Output }

// Build builds a copy of a project, without its tests, in the group's folder. Its finalName must be shop.
func Build(ctx context.Context, group *procgroup.Group, project fs.FS) (*Program, error) {
	java, err := jdk.Find()
	if err != nil {
		return nil, fmt.Errorf("%w. %s", err, stack.JDKAdvice())
	}
	dir, err := os.MkdirTemp(group.TempDir(), "spring-")
	if err == nil {
		err = os.CopyFS(dir, project)
	}
	if err != nil {
		return nil, err
	}
	maven, err := java.Maven(ctx, dir, "--quiet", "-Dstyle.color=never", "-Dmaven.test.skip", "package")
	if err != nil {
		return nil, fmt.Errorf("%w. %s", err, stack.MavenAdvice())
	}
	if output, err := run(group, maven); err != nil {
		if _, failed := errors.AsType[*exec.ExitError](err); !failed || ctx.Err() != nil {
			return nil, errors.Join(ctx.Err(), err)
		}
		return nil, &BuildError{strings.ReplaceAll(output, dir+string(filepath.Separator), "")}
	}
	// Unpacked, it starts in about two thirds of the time.
	extract := exec.CommandContext(ctx, java.Program("java"), slices.Concat(jdk.QuickStart, []string{"-Djarmode=tools", "-jar", "target/shop.jar", "extract"})...)
	extract.Dir = dir
	if output, err := run(group, extract); err != nil {
		return nil, errors.Join(ctx.Err(), &BuildError{output})
	}
	return &Program{JDK: java, jar: filepath.Join(dir, "shop", "shop.jar")}, nil
}

func run(group *procgroup.Group, cmd *exec.Cmd) (string, error) {
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := group.Start(cmd); err != nil {
		return "", err
	}
	err := cmd.Wait()
	return output.String(), err
}
