package lesson

import (
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"

	"headroom/services"
)

// A listing is a source file.
type listing struct {
	Path     string // in the repository
	Language string
	Whole    string
	// Text leaves out the package clause and the imports, for a diff.
	Text string
	// Shown is Whole without PackageDoc, which a recipe shows as prose. It compiles.
	Shown, PackageDoc string
	// Needs names the recipes that a Go file imports.
	Needs []string
}

var languages = map[string]string{".go": "Go", ".java": "Java", ".yml": "Spring properties", ".sql": "SQL"}

var javaHead = regexp.MustCompile(`\A(?:(?:package|import) .*;\n|\n)*`)

// readListing reads a file by its path under services/.
func readListing(name string) (listing, error) {
	source, err := services.ReadFile(name)
	if err != nil {
		return listing{}, err
	}
	l := listing{Path: "services/" + name, Language: languages[path.Ext(name)], Whole: string(source)}
	l.Text, l.Shown = l.Whole, l.Whole
	switch path.Ext(name) {
	case ".go":
		err = l.cutGoHead()
	case ".java":
		l.Text = javaHead.ReplaceAllString(l.Text, "")
	}
	return l, err
}

func (l *listing) cutGoHead() error {
	file, err := parser.ParseFile(token.NewFileSet(), l.Path, l.Text, parser.ImportsOnly|parser.ParseComments)
	if err != nil {
		return err
	}
	from, to := file.Package, file.Name.End()
	if file.Doc != nil && strings.HasPrefix(file.Doc.Text(), "Package ") {
		from, l.PackageDoc = file.Doc.Pos(), file.Doc.Text()
	}
	for _, imports := range file.Decls {
		to = imports.End()
	}
	for _, imported := range file.Imports {
		if library := strings.Trim(imported.Path.Value, `"`); strings.HasPrefix(library, "headroom/services/recipes/") {
			l.Needs = append(l.Needs, path.Base(library))
		}
	}
	l.Shown = l.Whole[:from-file.FileStart] + l.Whole[file.Package-file.FileStart:]
	l.Text = l.Text[:from-file.FileStart] + strings.TrimLeft(l.Text[to-file.FileStart:], "\n")
	return nil
}

// Note says what else the file needs to compile, or is empty.
func (l listing) Note() string {
	if len(l.Needs) == 0 {
		return ""
	}
	return "It imports the recipe " + strings.Join(l.Needs, " and ") + ". Copy that too, and change the import to your module's path."
}

// A codeLine is a line on a page, where it may wrap.
type codeLine struct{ Class, Sign, Text string }

// Lines returns the listing for a page.
func (l listing) Lines() []codeLine {
	var lines []codeLine
	for text := range strings.Lines(l.Shown) {
		lines = append(lines, codeLine{Text: strings.TrimSuffix(text, "\n")})
	}
	return joinComments(lines)
}

// A diffListing is the difference between two listings.
type diffListing struct{ CodeDiff }

// Lines returns each hunk for a page.
func (d diffListing) Lines() (hunks [][]codeLine) {
	for _, hunk := range d.Hunks {
		var lines []codeLine
		for _, line := range hunk {
			lines = append(lines, codeLine(line))
		}
		hunks = append(hunks, joinComments(lines))
	}
	return hunks
}

var (
	commentLine = regexp.MustCompile(`^\s*(//|#|-- |/\*\*|\*/|\*( |$))`)
	proseLine   = regexp.MustCompile(`^(\s*(?://|#|\*) )(\S.*)$`)
)

// joinComments makes each paragraph of a comment one line. In a narrow column, lines that were
// wrapped for an editor would be wrapped a second time.
func joinComments(lines []codeLine) (joined []codeLine) {
	var open []string // the class and the comment marker of the paragraph so far
	for _, line := range lines {
		prose := proseLine.FindStringSubmatch(line.Text)
		if prose != nil && slices.Equal(open, []string{line.Class, prose[1]}) {
			joined[len(joined)-1].Text += " " + prose[2]
			continue
		}
		joined, open = append(joined, line), nil
		if prose != nil {
			open = []string{line.Class, prose[1]}
		}
	}
	return joined
}

// IsComment reports whether the whole line is a comment.
func (l codeLine) IsComment() bool { return commentLine.MatchString(l.Text) }

// Spaced is the text with spaces for tabs, whose width a hanging indent would change.
func (l codeLine) Spaced() string { return strings.ReplaceAll(l.Text, "\t", "    ") }

// Depth is the indent in steps of four columns, up to the deepest that code.css knows.
func (l codeLine) Depth() int {
	text := l.Spaced()
	return min((len(text)-len(strings.TrimLeft(text, " ")))/4, 4)
}
