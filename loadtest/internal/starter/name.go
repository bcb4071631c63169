package starter

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"headroom/services/platform/envconfig"
)

// DefaultName is the reference's own name.
const DefaultName = "order"

// maxName leaves room for the suffixes of the migrations' tables in PostgreSQL's 63 bytes.
const maxName = 40

var (
	wellFormed   = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)
	majorVersion = regexp.MustCompile(`^v[0-9]+$`)
)

// checkName refuses a name that cannot be a folder, a program, a prefix of variables and part of a table's name.
func checkName(name string) error {
	var err error
	switch {
	case len(name) > maxName:
		err = fmt.Errorf("it has more than %d characters", maxName)
	case !wellFormed.MatchString(name):
		err = errors.New("it must start with a letter, and have only a to z, digits and single hyphens between them")
	case slices.Contains([]string{"cmd", "deploy", "dockerfile", "internal"}, name):
		err = errors.New("the built program would take the place of the copy's own folder or file")
	case name == "vendor" || name == "testdata" || majorVersion.MatchString(name) || module.CheckImportPath("cmd/"+name) != nil:
		err = errors.New("the go command reserves that name")
	case name == "test" || name == "otel":
		err = fmt.Errorf("the copy reads %s* variables for something else", prefix(name))
	default:
		return nil
	}
	return fmt.Errorf("%.60q cannot be the program's name: %w; use one like chat-api", name, err)
}

// prefix is how the program's variables begin.
func prefix(name string) string { return envconfig.Variable(name + ".") }

var ourVariable = regexp.MustCompile(`\b` + prefix(DefaultName))

// rename gives a file of the reference the program's name. The word "order" is also what the shop
// sells, so only the constant in main and the names of variables change. The platform knows no
// program's name, and a test chooses its own.
func (c copier) rename(file string, text []byte) []byte {
	if !strings.HasPrefix(file, "order/") || strings.HasSuffix(file, "_test.go") {
		return text
	}
	renamed := ourVariable.ReplaceAllLiteralString(string(text), prefix(c.Name))
	if file == program+"/main.go" {
		const declaration = "const name = %q"
		renamed = strings.Replace(renamed, fmt.Sprintf(declaration, DefaultName), fmt.Sprintf(declaration, c.Name), 1)
	}
	return []byte(renamed)
}
