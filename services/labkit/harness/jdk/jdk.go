// Package jdk finds a JDK and Maven, for the Spring shop and the Spring exercises.
package jdk

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"headroom/services/labkit/harness/toolpath"
)

// Oldest is the first release that has virtual threads.
const Oldest = 21

// The errors for a program that is missing.
var (
	ErrNoJDK   = fmt.Errorf("no JDK of %d or newer is installed", Oldest)
	ErrNoMaven = errors.New("there is no Maven (mvn) on PATH")
)

// QuickStart is for a JVM that ends before the optimising compiler would repay its work.
var QuickStart = []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"}

// A system can have several JDKs, and only one of them on PATH.
var usualFolders = []string{
	"/usr/lib/jvm/*/bin",
	"/Library/Java/JavaVirtualMachines/*/Contents/Home/bin",
	"/opt/homebrew/opt/openjdk*/bin",
	"/usr/local/opt/openjdk*/bin",
}

var releaseVersion = regexp.MustCompile(`(?m)^JAVA_VERSION="(\d+)`)

// A JDK is one that is installed.
type JDK struct {
	Home  string
	Major int
}

// All returns each JDK that is new enough: that of JAVA_HOME first, and conda-forge's last.
// Those have certificates of their own, so behind a company's proxy Maven cannot download with them.
func All() (all []JDK) {
	homes, fromConda := []string{os.Getenv("JAVA_HOME")}, []string{}
	for _, javac := range toolpath.Find("javac", usualFolders...) {
		home := filepath.Dir(filepath.Dir(javac))
		if _, err := os.Stat(filepath.Join(home, "..", "..", "conda-meta")); err == nil {
			fromConda = append(fromConda, home)
		} else {
			homes = append(homes, home)
		}
	}
	for _, home := range append(homes, fromConda...) {
		release, _ := os.ReadFile(filepath.Join(home, "release")) // macOS has a javac that is no JDK
		_, err := exec.LookPath(filepath.Join(home, "bin", "javac"))
		if version := releaseVersion.FindSubmatch(release); err == nil && version != nil && filepath.IsAbs(home) {
			major, _ := strconv.Atoi(string(version[1])) // it is digits
			all = append(all, JDK{home, major})
		}
	}
	return slices.DeleteFunc(all, func(j JDK) bool { return j.Major < Oldest })
}

// Find returns the preferred JDK.
func Find() (JDK, error) {
	if all := All(); len(all) > 0 {
		return all[0], nil
	}
	return JDK{}, ErrNoJDK
}

// FindMaven returns the path of mvn.
func FindMaven() (string, error) {
	if programs := toolpath.Find("mvn"); len(programs) > 0 {
		return programs[0], nil
	}
	return "", ErrNoMaven
}

// Program is the path of one of its programs, such as java or jcmd.
func (j JDK) Program(name string) string { return filepath.Join(j.Home, "bin", name) }

// Maven returns the command that runs Maven on this JDK, in a project's folder.
func (j JDK) Maven(ctx context.Context, dir string, args ...string) (*exec.Cmd, error) {
	program, err := FindMaven()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, append([]string{"--batch-mode", "--no-transfer-progress"}, args...)...)
	options := os.Getenv("MAVEN_OPTS") + " " + QuickStart[0]
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "JAVA_HOME="+j.Home, "MAVEN_OPTS="+options)
	return cmd, nil
}
