package docs

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// An outline is where a page's links and images point, and the anchors that GitHub gives its headings.
type outline struct{ links, anchors []string }

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

func outlineOf(page string) (o outline) {
	source, repeats := []byte(page), map[string]int{}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			o.links = append(o.links, string(node.Destination))
		case *ast.Image:
			o.links = append(o.links, string(node.Destination))
		case *ast.Heading:
			anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(words(node, source)), ""), " ", "-")
			if repeats[anchor]++; repeats[anchor] > 1 {
				anchor = fmt.Sprint(anchor, "-", repeats[anchor]-1)
			}
			o.anchors = append(o.anchors, anchor)
		}
		return ast.WalkContinue, nil
	})
	return o
}

func words(node ast.Node, source []byte) (all string) {
	if leaf, ok := node.(*ast.Text); ok {
		return string(leaf.Value(source))
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		all += words(child, source)
	}
	return all
}

// brokenLinks returns the relative links of a page that lead to no file, or to no heading in it.
func brokenLinks(t *testing.T, file string, outlines map[string]outline) (broken []string) {
	for _, link := range outlines[file].links {
		to, err := url.Parse(link)
		require.NoError(t, err, file)
		if to.IsAbs() {
			continue
		}
		target := file
		if to.Path != "" {
			target = filepath.Join(filepath.Dir(file), to.Path)
		}
		if _, err := os.Stat(target); err != nil || to.Fragment != "" && !slices.Contains(outlines[target].anchors, to.Fragment) {
			broken = append(broken, link)
		}
	}
	return broken
}

func TestEveryLinkLeadsToAFileAndAHeading(t *testing.T) {
	outlines := map[string]outline{}
	for file, page := range pages(t) {
		outlines[file] = outlineOf(page)
	}
	for file := range outlines {
		assert.Empty(t, brokenLinks(t, file, outlines), file)
	}
}

func TestABrokenLinkIsFound(t *testing.T) {
	file := filepath.Join(root, "README.md")
	page := "# The `lock_queue` [cause](docs)\n## Twice\n## Twice\n```sh\n# A comment\nNew[any](code)\n```\n" +
		"[a](#the-lock_queue-cause) [b](README.md#twice-1) [c](https://example.com/#none)\n" +
		"[d](#a-comment) [e](none.md) ![f](none.png) [g][later]\n\n| Table |\n|---|\n| [h](#twice-2) |\n\n[later]: gone.md\n"
	assert.Equal(t, []string{"#a-comment", "none.md", "none.png", "gone.md", "#twice-2"},
		brokenLinks(t, file, map[string]outline{file: outlineOf(page)}))
}

func TestTheReadmeLinksToEveryPage(t *testing.T) {
	links := outlineOf(pages(t)[filepath.Join(root, "README.md")]).links
	files, err := filepath.Glob(filepath.Join(root, "docs/*.md"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		assert.Contains(t, links, "docs/"+filepath.Base(file))
	}
}
