// Package lesson turns the text of a lab, its code and its links into HTML, for reports, the course and the console.
package lesson

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tableast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"headroom/loadtest/internal/spec"
)

// The headings of a lesson that decide where its parts go on a page.
const (
	storyHeading   = "The story"
	predictHeading = "Predict"
	codeHeading    = "The code"
	costHeading    = "What it costs"
	springHeading  = "In Spring"
)

var markdown = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough))

// A Part is the text under one second-level heading. The text before the first one has no heading.
// Its HTML runs nothing and loads nothing.
type Part struct {
	Heading string        `json:"heading"`
	HTML    template.HTML `json:"html"`
}

// Parts is a lesson, in its own order.
type Parts []Part

// ServedParts returns a lab's lesson for a page whose server has the course at /course/.
// It leaves out the section "The code", which Code replaces.
func ServedParts(lab *spec.Lab) (Parts, error) {
	contents, err := ReadContents()
	if err != nil {
		return nil, err
	}
	return PartsFor(lab, &Links{Contents: contents, Course: "/course/"})
}

// PartsFor is ServedParts with links that work on another page.
func PartsFor(lab *spec.Lab, to *Links) (Parts, error) {
	parts, err := ReadParts(lab.Lesson, to.Resolve)
	// Only a generated section is replaced: a lab that names no code wrote its own.
	generated := len(lab.Code)+len(lab.Diffs) > 0
	return slices.DeleteFunc(parts, func(p Part) bool { return generated && p.Heading == codeHeading }), err
}

// Split cuts a lesson at its question. The rest gives the answer away.
func (p Parts) Split() (story Parts, predict Part, rest Parts) {
	if i := p.index(predictHeading); i >= 0 {
		return p[:i], p[i], p[i+1:]
	}
	end := max(p.index(storyHeading), p.index("")) + 1
	return p[:end], Part{}, p[end:]
}

// AroundCode cuts a lesson where its code belongs.
func (p Parts) AroundCode() (before, after Parts) {
	if i := p.index(costHeading, springHeading); i >= 0 {
		return p[:i], p[i:]
	}
	return p, nil
}

func (p Parts) index(headings ...string) int {
	return slices.IndexFunc(p, func(part Part) bool { return slices.Contains(headings, part.Heading) })
}

// ReadParts turns Markdown into HTML that runs nothing and loads nothing.
func ReadParts(lesson string, resolve func(string) string) (Parts, error) {
	source := []byte(lesson)
	document := parse(source, resolve)
	var parts Parts
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		if heading, ok := node.(*ast.Heading); ok && heading.Level == partLevel {
			parts = append(parts, Part{Heading: textOf(heading, source)})
			continue
		}
		if len(parts) == 0 {
			parts = append(parts, Part{})
		}
		html, err := toHTML(node, source)
		if err != nil {
			return nil, err
		}
		parts[len(parts)-1].HTML += html
	}
	return parts, nil
}

// parse leaves out the title, because the page has its own.
func parse(source []byte, resolve func(string) string) ast.Node {
	document := markdown.Parser().Parse(text.NewReader(source))
	if title, ok := document.FirstChild().(*ast.Heading); ok && title.Level == 1 {
		document.RemoveChild(document, title)
	}
	adapt(document, source, resolve)
	return document
}

func toHTML(node ast.Node, source []byte) (template.HTML, error) {
	var out strings.Builder
	if err := markdown.Renderer().Render(&out, source, node); err != nil {
		return "", fmt.Errorf("render the lesson: %w", err)
	}
	return template.HTML(out.String()), nil //nolint:gosec // goldmark escapes text, and emits no raw HTML unless asked to
}

func textOf(node ast.Node, source []byte) string {
	switch n := node.(type) {
	case *ast.Text:
		return string(n.Value(source))
	case *ast.String:
		return string(n.Value)
	}
	var all strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		all.WriteString(textOf(child, source))
	}
	return all.String()
}

// partLevel is the level that adapt gives to a lesson's top headings.
const partLevel = 3

// adapt fits a README to a page that travels without its repository. Raw HTML is shown as text
// rather than dropped, because it is as likely to be a Java type such as Future<Order>.
func adapt(parent ast.Node, source []byte, resolve func(string) string) {
	for node := parent.FirstChild(); node != nil; {
		next := node.NextSibling()
		adapt(node, source, resolve)
		switch n := node.(type) {
		case *ast.Heading:
			n.Level = min(max(n.Level+1, partLevel), 6)
		case *tableast.Table:
			labelCells(n, source)
		case *ast.Image:
			unwrap(n)
		case *ast.Link:
			if !onTheWeb(n.Destination) {
				n.Destination = []byte(resolve(string(n.Destination)))
			}
			if len(n.Destination) == 0 {
				unwrap(n)
			}
		case *ast.AutoLink:
			if !onTheWeb(n.URL(source)) {
				parent.ReplaceChild(parent, n, ast.NewString(n.Label(source)))
			}
		case *ast.RawHTML:
			parent.ReplaceChild(parent, n, ast.NewString(n.Segments.Value(source)))
		case *ast.HTMLBlock:
			code := ast.NewCodeBlock()
			code.SetLines(n.Lines())
			if n.HasClosure() {
				code.Lines().Append(n.ClosureLine)
			}
			parent.ReplaceChild(parent, n, code)
		}
		node = next
	}
}

// phoneColumns is how many columns of words fit side by side on a phone.
const phoneColumns = 3

// labelCells gives each cell of a wide table its column's heading, so that a phone can stack the cells.
func labelCells(table *tableast.Table, source []byte) {
	header := table.FirstChild()
	if header.ChildCount() <= phoneColumns {
		return
	}
	for row := header.NextSibling(); row != nil; row = row.NextSibling() {
		for cell, heading := row.FirstChild(), header.FirstChild(); cell != nil && heading != nil; cell, heading = cell.NextSibling(), heading.NextSibling() {
			cell.SetAttributeString("data-label", []byte(textOf(heading, source)))
		}
	}
}

// unwrap leaves only the text of a link or an image.
func unwrap(node ast.Node) {
	parent := node.Parent()
	for node.HasChildren() {
		parent.InsertBefore(parent, node, node.FirstChild())
	}
	parent.RemoveChild(parent, node)
}

func onTheWeb(url []byte) bool {
	return strings.HasPrefix(string(url), "https://") || strings.HasPrefix(string(url), "http://")
}
