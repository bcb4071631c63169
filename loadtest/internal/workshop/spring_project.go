package workshop

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"headroom/loadtest"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/spring"
	"headroom/services"
)

const pom = "pom.xml"

// fromTheShop are the files of the Spring shop that have neither a flaw nor a fix. Every project starts with them.
var fromTheShop = []string{
	pom,
	"src/main/java/shop/Order.java",
	"src/main/java/shop/OrderController.java",
	"src/main/java/shop/OrderEvents.java",
	"src/main/java/shop/Orders.java",
	"src/main/java/shop/PaymentClient.java",
	"src/main/java/shop/ShopApplication.java",
	"src/main/resources/db/migration/V1__orders.sql",
}

// A project is what an exercise in Spring has beyond one in Go.
type project struct {
	Drill    spring.DrillOptions
	MustHold []requirement `yaml:"must_hold"`
	// RulesAfter are tried after the drill, so that the flaw itself is reported by the drill, with its evidence.
	RulesAfter []string `yaml:"rules_after"`
	// dir is in loadtest.Exercises.
	dir string
}

// A requirement is a cause that the drill must see the project not to have.
type requirement struct{ Cause, Text, Hint string }

// readSpring returns nil if there is no such folder.
func readSpring(name, dir string) (*Exercise, error) {
	text, err := loadtest.Exercises.ReadFile(path.Join(dir, "exercise.yaml"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var file struct {
		Exercise Exercise `yaml:",inline"`
		Project  project  `yaml:",inline"`
	}
	task, taskErr := loadtest.Exercises.ReadFile(path.Join(dir, "README.md"))
	solution, solutionErr := readTree(path.Join(dir, "reference"))
	if err := errors.Join(err, taskErr, solutionErr, yaml.UnmarshalWithOptions(text, &file, yaml.Strict())); err != nil {
		return nil, err
	}
	e := &file.Exercise
	e.project, file.Project.dir = &file.Project, dir
	heading, _, _ := strings.Cut(string(task), "\n")
	e.Lab = &spec.Lab{Name: name, Title: strings.TrimPrefix(heading, "# "), Lesson: string(task)}
	var listings []string
	for _, name := range slices.Sorted(maps.Keys(solution)) {
		listings = append(listings, fmt.Sprintf("==> %s <==\n%s", name, solution[name]))
	}
	e.Reference = strings.Join(listings, "\n")
	return e, nil
}

// readTree returns the files under a folder of the exercises, by their paths in it.
func readTree(dir string) (map[string][]byte, error) {
	files := map[string][]byte{}
	return files, fs.WalkDir(loadtest.Exercises, dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(name, dir+"/")], err = loadtest.Exercises.ReadFile(name)
		}
		return err
	})
}

// files returns the project as the learner gets it. A file of the exercise replaces one of the shop.
func (p *project) files() (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, name := range fromTheShop {
		text, err := fs.ReadFile(services.SpringShop(), name)
		if err != nil {
			return nil, err
		}
		files[name] = text
	}
	files[pom] = plainPOM(files[pom])
	own, err := readTree(path.Join(p.dir, "start"))
	maps.Copy(files, own)
	return files, err
}

// These match an element of a pom, with the comments above it.
var (
	pomPlugin     = regexp.MustCompile(`(?s)\s*(<!--([^-]|-[^-])*-->\s*)*<plugin>.*?</plugin>`)
	pomDependency = regexp.MustCompile(`(?s)\s*(<!--([^-]|-[^-])*-->\s*)*<dependency>.*?</dependency>`)
)

// plainPOM takes out of the shop's pom what only Headroom's own tests and linters need.
func plainPOM(text []byte) []byte {
	text = pomPlugin.ReplaceAllFunc(text, func(plugin []byte) []byte {
		if bytes.Contains(plugin, []byte("<artifactId>spring-boot-maven-plugin<")) {
			return plugin
		}
		return nil
	})
	return pomDependency.ReplaceAllFunc(text, func(dependency []byte) []byte {
		if bytes.Contains(dependency, []byte("<scope>test</scope>")) {
			return nil
		}
		return dependency
	})
}
