package report

import (
	"bytes"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"headroom/loadtest"
	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/spec"
	"headroom/services"
)

const slidesPath = "slides.js"

// contents is what the course is made of, and so what a lesson can link to.
type contents struct {
	labs     []*spec.Lab
	recipes  []string
	glossary string // Markdown
	terms    []string
}

var courseContents = sync.OnceValues(func() (*contents, error) {
	labs, labsErr := labfile.BuiltIn()
	glossary, glossaryErr := loadtest.Labs.ReadFile("labs/GLOSSARY.md")
	terms, termsErr := readParts(string(glossary), func(string) string { return "" })
	c := &contents{labs: labs, recipes: services.RecipeNames(), glossary: string(glossary)}
	for _, term := range terms {
		if term.Heading != "" {
			c.terms = append(c.terms, term.ID())
		}
	}
	return c, errors.Join(labsErr, glossaryErr, termsErr)
})

// Course returns every built-in lab as a static site, with the figures of its recorded run. All its
// links are relative and name a file, so it opens from a folder or under any path of a server.
func Course() (fs.FS, error) { return courseFiles() }

var courseFiles = sync.OnceValues(func() (fstest.MapFS, error) {
	c, err := courseContents()
	if err != nil {
		return nil, err
	}
	script, err := pageFiles.ReadFile("page/" + slidesPath)
	s := site{c, fstest.MapFS{slidesPath: {Data: script, Mode: 0o444}}}
	err = errors.Join(err, s.addFront(), s.addGlossary())
	for i := range c.labs {
		err = errors.Join(err, s.addLab(i))
	}
	for _, name := range c.recipes {
		err = errors.Join(err, s.addRecipe(name))
	}
	return s.files, err
})

func courseLinks(root string) []link {
	return []link{{"Course", root + frontPath}, {"Glossary", root + glossaryPath}}
}

type site struct {
	*contents
	files fstest.MapFS
}

func (s site) add(path string, around shell, name string, data any) error {
	around.Links = courseLinks("./" + strings.Repeat("../", strings.Count(path, "/")))
	var out bytes.Buffer
	err := render(&out, around, name, data)
	s.files[path] = &fstest.MapFile{Data: out.Bytes(), Mode: 0o444}
	return err
}

// An entry is a lab in a list of links.
type entry struct {
	*spec.Lab
	URL string
}

func (s site) addFront() error {
	var labs []entry
	for _, lab := range s.labs {
		labs = append(labs, entry{lab, labPath(lab.Name)})
	}
	var recipes []link
	for i, name := range s.recipes {
		recipes = append(recipes, link{services.Recipes[i].Title, recipePath(name)})
	}
	around := shell{Title: "The course", Slides: slidesPath, Next: &link{labs[0].Title, labs[0].URL}}
	return s.add(frontPath, around, "site-front", map[string]any{"Labs": labs, "Recipes": recipes})
}

func (s site) addGlossary() error {
	to := links{contents: s.contents, course: "./"}
	terms, err := readParts(s.glossary, func(destination string) string {
		if id, ok := strings.CutPrefix(destination, "#"); ok {
			return to.term(id)
		}
		// The glossary lies one folder above the lessons.
		return to.resolve("../" + destination)
	})
	if err != nil {
		return err
	}
	return s.add(glossaryPath, shell{Title: "Glossary"}, "site-glossary", terms)
}

// A guess is the choices that a reader picks from before the answer is shown.
type guess struct {
	Number, Of int
	Choices    []string
	Right      int
}

func (s site) addLab(i int) error {
	lab := s.labs[i]
	recorded, err := diagnose.Recorded(lab)
	if err != nil {
		return err
	}
	p, err := newPage(recorded, lab, &links{contents: s.contents, course: "../"})
	if err != nil {
		return fmt.Errorf("%s: %w", lab.Name, err)
	}
	p.Guess = &guess{Number: i + 1, Of: len(s.labs)}
	p.Guess.Choices, p.Guess.Right = lab.Ballot()
	around := shell{Title: lab.Title, Slides: "../" + slidesPath, Previous: s.neighbour(i - 1), Next: s.neighbour(i + 1)}
	return s.add(labPath(lab.Name), around, "site-lab", p)
}

func (s site) neighbour(i int) *link {
	if i < 0 || i >= len(s.labs) {
		return nil
	}
	return &link{s.labs[i].Title, "../" + labPath(s.labs[i].Name)}
}

func (s site) addRecipe(name string) error {
	code, err := Recipe(name)
	if err != nil {
		return err
	}
	var labs []link
	for i, lab := range s.labs {
		if slices.Contains(lab.Code, name) {
			labs = append(labs, *s.neighbour(i))
		}
	}
	return s.add(recipePath(name), shell{Title: name}, "site-recipe", struct {
		Name string
		Code template.HTML
		Labs []link
	}{name, code, labs})
}
