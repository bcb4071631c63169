package workshop

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/mod/modfile"
)

const mainFile = `package main

import (
	"context"

	"headroom/services/labkit/liveconfig"
	"headroom/services/labkit/liveserver"
	"headroom/services/order"
	exercise "` + module + `"
)

func main() {
	liveserver.Main("order", (*order.Config).Declare, func(ctx context.Context, live *liveconfig.Live[order.Config]) error {
		return order.RunWith(ctx, live, exercise.Replace)
	})
}
`

// moduleFiles returns the workspace's go.mod and go.work. It uses all the checkout's modules, so the versions
// are the ones that are already downloaded and compiled. Its paths are relative, and so the same for
// an editor outside a container and the compiler inside.
func (w *Workspace) moduleFiles() (goMod, goWork []byte, err error) {
	file := filepath.Join(w.checkout, "go.work")
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, nil, err
	}
	root, err := modfile.ParseWork(file, text, nil)
	if err != nil {
		return nil, nil, err
	}
	dir, err := filepath.EvalSymlinks(w.Dir)
	if err != nil {
		return nil, nil, err
	}
	goWork = fmt.Appendf(nil, "go %s\n\nuse .\n", root.Go.Version)
	for _, use := range root.Use {
		path, err := filepath.Rel(dir, filepath.Join(w.checkout, use.Path))
		if err != nil {
			return nil, nil, err
		}
		goWork = fmt.Appendf(goWork, "use %s\n", modfile.AutoQuote(path))
	}
	return fmt.Appendf(nil, "module %s\n\ngo %s\n", module, root.Go.Version), goWork, nil
}

// A compileError is the compiler's complaint about the learner's code.
type compileError string

func (e compileError) Error() string { return string(e) }

// ownFile matches the start of a message about a file in the workspace.
var ownFile = regexp.MustCompile(`(?m)^\s*(?:\./|\S*/)?(\w[\w.-]*\.go:\d+)`)

// build compiles the order service with the workspace's code into temp, and returns the program's path.
// An overlay adds the main package and the original supplied file, without touching the workspace.
func (w *Workspace) build(ctx context.Context, temp string) (string, error) {
	dir, err := filepath.EvalSymlinks(w.Dir)
	if err != nil {
		return "", err
	}
	program, main, overlay := filepath.Join(temp, "order"), filepath.Join(temp, "main.go"), filepath.Join(temp, "overlay.json")
	replace, _ := json.Marshal(map[string]map[string]string{"Replace": { // strings always encode
		filepath.Join(dir, "main", "main.go"): main,
		filepath.Join(dir, supplied):          w.original(supplied),
	}})
	if err := errors.Join(os.WriteFile(main, []byte(mainFile), 0o600), os.WriteFile(overlay, replace, 0o600)); err != nil {
		return "", err
	}

	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-overlay", overlay, "-o", program, "./main")
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK="+filepath.Join(dir, "go.work"), "GOPROXY=off")
	output, err := cmd.CombinedOutput()
	switch {
	case err == nil:
		return program, nil
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("a check needs Go on PATH; with Docker, use 'docker compose run --rm workshop' instead")
	case bytes.Contains(output, []byte("go: downloading")):
		return "", fmt.Errorf("the code needs a Go module that is not on this machine. If you imported a package that Headroom does not use, "+
			"such as failsafe-go's adaptivelimiter, remove it. Otherwise run 'make build' once with a network\n%.1000s", output)
	case !ownFile.Match(output) && !bytes.Contains(output, []byte("found packages")):
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	_, messages, _ := strings.Cut(string(output), "# "+module+"\n")
	if messages == "" {
		messages = string(output)
	}
	return "", compileError(strings.TrimSpace(messages))
}
