package experiment

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"headroom/services/labkit/harness/jdk"
	"headroom/services/labkit/harness/procgroup"
)

const (
	pinEvent = "jdk.VirtualThreadPinned"
	// lockClasses begins the names of the shop's two classes that hold the lock.
	lockClasses = "shop/quotes/Quotes"
)

// recordPins is Java's flag that records each pin of 10 ms or more, and writes the file at exit.
func recordPins(file string) string {
	return fmt.Sprintf("-XX:StartFlightRecording:settings=none,+%[1]s#enabled=true,+%[1]s#threshold=10ms,+%[1]s#stackTrace=true,"+
		"dumponexit=true,filename=%[2]s", pinEvent, file)
}

// readPins returns when each pin inside the lock began.
func readPins(ctx context.Context, group *procgroup.Group, java jdk.JDK, recording string) ([]time.Time, error) {
	var printed, complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, java.Program("jfr"), "print", "--json", "--events", pinEvent, "--stack-depth", "64", recording)
	cmd.Stdout, cmd.Stderr = &printed, &complaint
	err := group.Start(cmd)
	if err == nil {
		err = cmd.Wait()
	}
	if err != nil {
		return nil, fmt.Errorf("read JFR's recording: %w: %s", err, complaint.String())
	}
	return parsePins(printed.Bytes())
}

func parsePins(printed []byte) (began []time.Time, _ error) {
	type frame struct {
		Method struct{ Type struct{ Name string } }
	}
	var file struct {
		Recording *struct {
			Events []struct {
				Values struct {
					StartTime  time.Time
					StackTrace struct{ Frames []frame }
				}
			}
		}
	}
	if err := json.Unmarshal(printed, &file); err != nil || file.Recording == nil {
		return nil, fmt.Errorf("jfr printed no recording, but %.200q", printed)
	}
	for _, event := range file.Recording.Events {
		if slices.ContainsFunc(event.Values.StackTrace.Frames, func(f frame) bool { return strings.HasPrefix(f.Method.Type.Name, lockClasses) }) {
			began = append(began, event.Values.StartTime)
		}
	}
	return began, nil
}
