// Package course writes the lessons as a static site.
package course

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/lesson"
	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/report"
	"headroom/services"
)

//go:embed page
var sitePagesFiles embed.FS

var sitePages = report.Pages.With(sitePagesFiles)

const slidesPath = "slides.js"

//go:embed script/slides.js
var slides []byte

// Files returns every built-in lab as a static site, with the figures of its recorded run. All its
// links are relative and name a file, so it opens from a folder or under any path of a server.
func Files() (fs.FS, error) { return courseFiles() }

var courseFiles = sync.OnceValues(func() (fstest.MapFS, error) {
	c, err := lesson.ReadContents()
	if err != nil {
		return nil, err
	}
	s := site{c, fstest.MapFS{slidesPath: {Data: slides, Mode: 0o444}}}
	err = errors.Join(s.addFront(), s.addGlossary(), s.addPlayScript())
	for i := range c.Labs {
		err = errors.Join(err, s.addLab(i))
	}
	for _, name := range c.Recipes {
		err = errors.Join(err, s.addRecipe(name))
	}
	for _, file := range c.Sources {
		err = errors.Join(err, s.addSource(file))
	}
	return s.files, err
})

type site struct {
	*lesson.Contents
	files fstest.MapFS
}

func (s site) add(path string, around render.Shell, name string, data any) error {
	around.Links = lesson.CourseLinks("./" + strings.Repeat("../", strings.Count(path, "/")))
	around.Scripted = true
	var out bytes.Buffer
	err := sitePages.Write(&out, around, name, data)
	s.files[path] = &fstest.MapFile{Data: out.Bytes(), Mode: 0o444}
	return err
}

func (s site) addFront() error {
	contents, err := readOutline(s.Labs)
	if err != nil {
		return err
	}
	var recipes []render.Link
	for i, name := range s.Recipes {
		recipes = append(recipes, render.Link{Text: services.Recipes[i].Title, URL: lesson.RecipePath(name)})
	}
	play, err := newPlayer(s.Labs[0], "./")
	if err != nil {
		return err
	}
	around := render.Shell{Title: "The course", Slides: slidesPath, Next: &render.Link{Text: s.Labs[0].Title, URL: lesson.LabPath(s.Labs[0].Name)}}
	return s.add(lesson.FrontPath, around, "site-front", map[string]any{"Labs": s.Labs, "Outline": contents, "Recipes": recipes, "Play": play})
}

func (s site) addGlossary() error {
	to := lesson.Links{Contents: s.Contents, Course: "./"}
	terms, err := lesson.ReadParts(s.Glossary, func(destination string) string {
		if id, ok := strings.CutPrefix(destination, "#"); ok {
			return to.Term(id)
		}
		// The glossary lies one folder above the lessons.
		return to.Resolve("../" + destination)
	})
	if err != nil {
		return err
	}
	return s.add(lesson.GlossaryPath, render.Shell{Title: "Glossary"}, "site-glossary", terms)
}

type labPage struct {
	*report.Page
	Play *player
	Deck deck
}

func (s site) addLab(i int) error {
	lab := s.Labs[i]
	recorded, err := diagnose.Recorded(lab)
	if err != nil {
		return err
	}
	p, err := report.NewPage(recorded, lab, &lesson.Links{Contents: s.Contents, Course: "../"})
	if err != nil {
		return fmt.Errorf("%s: %w", lab.Name, err)
	}
	p.Guess = &report.Guess{Number: i + 1, Of: len(s.Labs)}
	p.Guess.Choices, p.Guess.Right = lab.Ballot()
	play, err := newPlayer(lab, "../")
	if err != nil {
		return err
	}
	around := render.Shell{Title: lab.Title, Slides: "../" + slidesPath, Previous: s.neighbour(i - 1), Next: s.neighbour(i + 1)}
	shown, err := newDeck(p)
	if err != nil {
		return fmt.Errorf("%s: %w", lab.Name, err)
	}
	return s.add(lesson.LabPath(lab.Name), around, "site-lab", labPage{p, play, shown})
}

func (s site) neighbour(i int) *render.Link {
	if i < 0 || i >= len(s.Labs) {
		return nil
	}
	return &render.Link{Text: s.Labs[i].Title, URL: "../" + lesson.LabPath(s.Labs[i].Name)}
}

func (s site) addRecipe(name string) error {
	code, err := lesson.RecipeHTML(name)
	if err != nil {
		return err
	}
	var labs []render.Link
	for i, lab := range s.Labs {
		if slices.Contains(lab.Code, name) {
			labs = append(labs, *s.neighbour(i))
		}
	}
	title := services.Recipes[slices.Index(s.Recipes, name)].Title
	return s.add(lesson.RecipePath(name), render.Shell{Title: title}, "site-recipe", struct {
		Title string
		Code  template.HTML
		Labs  []render.Link
	}{title, code, labs})
}
