// Package yamlfile reads a YAML file that a person wrote, and reports its first mistake with its line.
package yamlfile

import (
	"cmp"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

const maxDepth = 16

// A document keeps the first mistake that is found in a file, as bufio.Scanner keeps its first error.
type document struct {
	file string
	err  error
	// expanded is the size so far of the file with its aliases written out.
	expanded int
}

// Err is the first mistake in the file so far.
func (d *document) Err() error { return d.err }

// at is a line to report a mistake at.
func (d *document) at(line int) *Value { return &Value{document: d, line: line} }

func (d *document) atNode(node ast.Node) *Value { return d.at(node.GetToken().Position.Line) }

// Parse returns the top of a file that holds one thing, such as "lab".
func Parse(file, text, thing string) (*Value, error) {
	d := &document{file: file}
	var root *Value
	for _, doc := range d.parse(text) {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		next := &Value{d, "the file", doc.Body.GetToken().Position.Line, d.resolve(doc.Body, map[string]ast.Node{})}
		if next.checkTree(0); root != nil {
			next.Fail("a second document starts here; a file holds one %s", thing)
		}
		root = next
	}
	if root == nil {
		d.at(1).Fail("the file is empty")
	}
	return root, d.err
}

func (d *document) parse(text string) []*ast.DocumentNode {
	// No-break spaces come with text copied from a web page, and cannot be seen in an editor.
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text)
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsFunc(line, IsControl) {
			d.at(i + 1).Fail("this is not plain UTF-8 text")
			return nil
		}
	}
	tokens := lexer.Tokenize(text)
	if d.checkTokens(tokens); d.err != nil {
		return nil
	}
	file, err := parser.Parse(tokens, 0)
	if err == nil {
		return file.Docs
	}
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		line := syntax.GetToken().Position.Line
		d.at(line).Fail("%s", cmp.Or(slipIn(text, line), syntax.GetMessage()))
	} else {
		d.at(1).Fail("%v", err)
	}
	return nil
}

// slipIn names a common slip in a line that the parser refused, whose own words for it do not say what to do.
func slipIn(text string, number int) string {
	lines := strings.Split(text, "\n")
	line := lines[min(max(number, 1), len(lines))-1]
	rest := strings.TrimLeft(line, " ")
	switch {
	case strings.HasPrefix(rest, "```"):
		return "this is a code fence, as in a chat or a README; delete the lines that start with ```"
	case strings.HasPrefix(rest, "\t"):
		return "this line is indented with a tab; YAML needs spaces"
	}
	return ""
}

// IsControl reports whether a character has no place in a text file.
func IsControl(c rune) bool { return unicode.IsControl(c) && !unicode.IsSpace(c) }

// checkTokens runs before the parser, whose memory grows with the square of the nesting.
func (d *document) checkTokens(tokens token.Tokens) {
	var brackets, dashes int
	for _, t := range tokens {
		at := d.at(t.Position.Line)
		switch t.Type {
		case token.TagType:
			at.Fail("tags are not supported; quote text that starts with !")
		case token.SequenceStartType, token.MappingStartType:
			brackets++
			if t.Type == token.MappingStartType && t.Prev != nil && (t.Prev.Type == t.Type || endsInDollar(t.Prev)) {
				at.Fail(`YAML reads { as the start of a mapping; quote text that has {{ or ${, as in "{{fresh}}"`)
			}
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		default:
			dashes = 0
		}
		if brackets+dashes > maxDepth {
			at.Fail("nested deeper than the limit of %d", maxDepth)
		}
	}
}

func endsInDollar(t *token.Token) bool {
	return t.Type == token.StringType && strings.HasSuffix(t.Value, "$")
}

// checkTree refuses what the parser allows: deep indentation, aliases that multiply, keys that differ only in spaces, and
// control characters written as escapes.
func (v *Value) checkTree(depth int) {
	if depth > maxDepth {
		v.Fail("nested deeper than the limit of %d", maxDepth)
		return
	}
	if !v.spend(len(v.Key) + len(v.Verbatim())) {
		return
	}
	seen := map[string]bool{}
	for _, item := range v.Items() {
		if item.checkTree(depth + 1); seen[item.Key] && v.Shape() == Mapping {
			item.Fail("%q is given twice", item.Key)
		}
		seen[item.Key] = true
	}
	if strings.ContainsFunc(v.Written(), IsControl) {
		v.Fail("%s has a control character", v.Key)
	}
}
