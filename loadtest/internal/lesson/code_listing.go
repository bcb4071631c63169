package lesson

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A listing is a source file without its package clause and imports.
type listing struct {
	Path     string // in the repository
	Language string
	Text     string
	// PackageDoc and Libraries say what was cut from a Go file. Libraries leaves out the standard ones.
	PackageDoc string
	Libraries  []string
}

var javaHead = regexp.MustCompile(`\A(?:(?:package|import) .*;\n|\n)*`)

// readListing reads a file by its path under services/.
func readListing(files fs.FS, name string) (listing, error) {
	source, err := fs.ReadFile(files, name)
	if err != nil {
		return listing{}, err
	}
	l := listing{Path: "services/" + name, Text: string(source)}
	switch path.Ext(name) {
	case ".go":
		l.Language = "Go"
		err = l.cutGoHead()
	case ".java":
		l.Language, l.Text = "Java", javaHead.ReplaceAllString(l.Text, "")
	default:
		l.Language = "Spring properties"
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
		library := strings.Trim(imported.Path.Value, `"`)
		if first, _, _ := strings.Cut(library, "/"); first == "headroom" || strings.Contains(first, ".") {
			l.Libraries = append(l.Libraries, library)
		}
	}
	l.Text = l.Text[:from-file.FileStart] + strings.TrimLeft(l.Text[to-file.FileStart:], "\n")
	return nil
}

// Imports names the libraries in a sentence, or is empty.
func (l listing) Imports() string {
	if len(l.Libraries) == 0 {
		return ""
	}
	return "It imports " + strings.Join(l.Libraries, ", ") + "."
}

// A codeLine is a line on a page, where it may wrap.
type codeLine struct{ Class, Sign, Text string }

// Lines returns the listing for a page.
func (l listing) Lines() []codeLine {
	var lines []codeLine
	for text := range strings.Lines(l.Text) {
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
	commentLine = regexp.MustCompile(`^\s*(//|#|/\*\*|\*/|\*( |$))`)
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
