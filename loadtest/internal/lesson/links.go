package lesson

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"headroom/loadtest"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/spec"
	"headroom/services"
)

// The pages of the course, by their path in it.
const (
	FrontPath    = "index.html"
	GlossaryPath = "glossary.html"
)

// LabPath is the page of a lab.
func LabPath(name string) string { return "labs/" + name + ".html" }

// RecipePath is the page of a recipe.
func RecipePath(name string) string { return "recipes/" + name + ".html" }

// SourcePath is the page of a file, by its path in the repository.
func SourcePath(file string) string {
	return "source/" + strings.TrimPrefix(file, "services/") + ".html"
}

// What a lesson can link to, from its folder in the repository.
var (
	lessonLink   = regexp.MustCompile(`^\.\./\d+-([^/]+)(/README\.md)?$`)
	recipeLink   = regexp.MustCompile(`(?:^|/)services/recipes/(?:config/)?([^/]+)`)
	sourceLink   = regexp.MustCompile(`services/[\w/.-]+\.(?:go|java|yml|sql)\b`)
	glossaryLink = regexp.MustCompile(`(^|/)GLOSSARY\.md$`)
)

// Links turns the links of a lesson, which lead to files of the repository, into links that work on a page.
type Links struct {
	Contents *Contents
	// Course is the address of the course from the page. It is empty if there is none.
	Course string
	// OwnTerms says that the page explains the terms that it uses, so that it can be read alone.
	OwnTerms bool
	used     []string
}

// Resolve returns nothing if no page stands for the destination.
func (l *Links) Resolve(destination string) string {
	file, fragment, _ := strings.Cut(destination, "#")
	file = path.Clean(file)
	if glossaryLink.MatchString(file) {
		return l.Term(fragment)
	}
	if m := lessonLink.FindStringSubmatch(file); m != nil && slices.ContainsFunc(l.Contents.Labs, func(lab *spec.Lab) bool { return lab.Name == m[1] }) {
		if fragment != "" {
			return l.Page(LabPath(m[1]) + "#" + partPrefix + fragment)
		}
		return l.Page(LabPath(m[1]))
	}
	if m := recipeLink.FindStringSubmatch(file); m != nil && slices.Contains(l.Contents.Recipes, m[1]) {
		return l.Page(RecipePath(m[1]))
	}
	if source := sourceLink.FindString(file); slices.Contains(l.Contents.Sources, source) {
		return l.Page(SourcePath(source))
	}
	return ""
}

// File is the link to a file or a recipe's folder, by its path in the repository. It may have no URL.
func (l *Links) File(file string) render.Link { return render.Link{Text: file, URL: l.Resolve(file)} }

// Page is the address of a page of the course, if there is one.
func (l *Links) Page(name string) string {
	if l.Course == "" {
		return ""
	}
	return l.Course + name
}

// Term is the address of a word of the glossary.
func (l *Links) Term(id string) string {
	switch {
	case !slices.Contains(l.Contents.terms, id):
		return l.Page(GlossaryPath)
	case l.OwnTerms:
		l.used = append(l.used, id)
		return "#" + termPrefix + id
	default:
		return l.Page(GlossaryPath + "#" + id)
	}
}

// termPrefix keeps the terms of a report apart from its sections.
const termPrefix = "term-"

// UsedTerms explains each term that resolve has linked to.
func (l *Links) UsedTerms() (Parts, error) {
	all, err := ReadParts(l.Contents.Glossary, func(destination string) string {
		if id, ok := strings.CutPrefix(destination, "#"); ok && slices.Contains(l.used, id) {
			return "#" + termPrefix + id
		}
		return ""
	})
	return slices.DeleteFunc(all, func(p Part) bool { return !slices.Contains(l.used, p.ID()) }), err
}

var notInID = regexp.MustCompile(`[^\pL\pN_-]`)

// ID is the fragment that GitHub gives to the part's heading, which is how lessons link to a term.
func (p Part) ID() string {
	return notInID.ReplaceAllString(strings.ReplaceAll(strings.ToLower(p.Heading), " ", "-"), "")
}

// partPrefix keeps a lesson's headings apart from the page's own sections.
const partPrefix = "part-"

// Anchor is the part's fragment on the page of its lab.
func (p Part) Anchor() string { return partPrefix + p.ID() }

// Contents is what the course is made of, and so what a lesson can link to.
type Contents struct {
	Labs     []*spec.Lab
	Recipes  []string
	Glossary string // Markdown
	// Sources has each file outside the recipes that a lesson names, by its path in the repository.
	Sources []string
	terms   []string
}

// ReadContents reads the built-in labs and the glossary, once.
var ReadContents = sync.OnceValues(func() (*Contents, error) {
	labs, labsErr := labfile.BuiltIn()
	glossary, glossaryErr := loadtest.Labs.ReadFile("labs/GLOSSARY.md")
	terms, termsErr := ReadParts(string(glossary), func(string) string { return "" })
	c := &Contents{Labs: labs, Recipes: services.RecipeNames(), Glossary: string(glossary), Sources: sources(labs)}
	for _, term := range terms {
		if term.Heading != "" {
			c.terms = append(c.terms, term.ID())
		}
	}
	return c, errors.Join(labsErr, glossaryErr, termsErr)
})

func sources(labs []*spec.Lab) (files []string) {
	for _, lab := range labs {
		files = append(files, sourceLink.FindAllString(lab.Lesson, -1)...)
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool {
		_, err := services.ReadFile(strings.TrimPrefix(file, "services/"))
		return err != nil || recipeLink.MatchString(file)
	})
}

// CourseLinks lead from a page to the course at root.
func CourseLinks(root string) []render.Link {
	return []render.Link{{Text: "Course", URL: root + FrontPath}, {Text: "Glossary", URL: root + GlossaryPath}}
}

// ReportLinks lead from a saved report to the list beside it, and to the course unless its address is empty.
func ReportLinks(course string) []render.Link {
	links := []render.Link{{Text: "All reports", URL: "index.html"}}
	if course != "" {
		links = append(links, CourseLinks(course)...)
	}
	return links
}
