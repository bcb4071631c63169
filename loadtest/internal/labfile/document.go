package labfile

import (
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

// This file and value.go read any YAML file that a person writes, and know nothing of labs.

const maxDepth = 8

// A document keeps the first mistake that is found in a file, as bufio.Scanner keeps its first error.
type document struct {
	file string
	err  error
}

// at is a line to report a mistake at.
func (d *document) at(line int) *value { return &value{document: d, line: line} }

// parseYAML returns the top of a file that holds one thing, such as "lab".
func parseYAML(file, text, thing string) (*value, error) {
	d := &document{file: file}
	var root *value
	for _, doc := range d.parse(text) {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		next := &value{d, "the file", doc.Body.GetToken().Position.Line, doc.Body}
		if next.checkTree(0); root != nil {
			next.fail("a second document starts here; a file holds one %s", thing)
		}
		root = next
	}
	if root == nil {
		d.at(1).fail("the file is empty")
	}
	return root, d.err
}

func (d *document) parse(text string) []*ast.DocumentNode {
	// No-break spaces come with text copied from a web page, and cannot be seen in an editor.
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text)
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsFunc(line, isControl) {
			d.at(i + 1).fail("this is not plain UTF-8 text")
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
		d.at(syntax.GetToken().Position.Line).fail("%s", syntax.GetMessage())
	} else {
		d.at(1).fail("%v", err)
	}
	return nil
}

func isControl(c rune) bool { return unicode.IsControl(c) && !unicode.IsSpace(c) }

// checkTokens runs before the parser, whose memory grows with the square of the nesting.
func (d *document) checkTokens(tokens token.Tokens) {
	var brackets, dashes int
	for _, t := range tokens {
		at := d.at(t.Position.Line)
		switch t.Type {
		case token.AnchorType, token.AliasType, token.MergeKeyType, token.TagType:
			at.fail("anchors, aliases and tags are not supported; quote text that starts with %.1s", t.Value)
		case token.SequenceStartType, token.MappingStartType:
			brackets++
			if t.Type == token.MappingStartType && t.Prev != nil && (t.Prev.Type == t.Type || endsInDollar(t.Prev)) {
				at.fail(`YAML reads { as the start of a mapping; quote text that has {{ or ${, as in "{{fresh}}"`)
			}
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		default:
			dashes = 0
		}
		if brackets+dashes > maxDepth {
			at.fail("nested deeper than the limit of %d", maxDepth)
		}
	}
}

func endsInDollar(t *token.Token) bool {
	return t.Type == token.StringType && strings.HasSuffix(t.Value, "$")
}

// checkTree refuses what the parser allows: deep indentation, keys that differ only in spaces, and
// control characters written as escapes.
func (v *value) checkTree(depth int) {
	if depth > maxDepth {
		v.fail("nested deeper than the limit of %d", maxDepth)
		return
	}
	seen := map[string]bool{}
	for _, item := range v.items() {
		if item.checkTree(depth + 1); seen[item.key] && v.shape() == mapping {
			item.fail("%q is given twice", item.key)
		}
		seen[item.key] = true
	}
	if strings.ContainsFunc(v.written(), isControl) {
		v.fail("%s has a control character", v.key)
	}
}
