package lesson

import (
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"regexp"
	"slices"
	"strings"

	"headroom/loadtest/internal/spec"
	"headroom/services"
)

//go:embed page/code.html
var codeHTML string

var codeTemplate = template.Must(template.New("code").Parse(codeHTML))

// labCode is all the code that a lab shows, in the order in which it is shown.
type labCode struct {
	Diffs   []diffListing
	Recipes []Recipe
	Changes []variantChanges
	// To is nil if the code stands alone, under a heading of the page's own.
	To *Links
}

// A Recipe is one fix, as it is shown.
type Recipe struct {
	Title string
	Dir   string   // in the repository
	About []string // paragraphs
	Go    listing
	// Beside has the same fix in Java, as Spring properties, or both, and any other file of the recipe.
	Beside []listing
	// Imported has the Go files of the recipes that this one imports, and Borrowed the Java that it names from others.
	Imported, Borrowed []listing
}

// Code returns a lab's diffs, its recipes and the settings that its fixes change, as a fragment with no
// script whose headings start at h3. It is empty if the lab has none of them.
// Its links are for a page whose server has the course at /course/.
func Code(lab *spec.Lab) (template.HTML, error) {
	contents, err := ReadContents()
	if err != nil {
		return "", err
	}
	return CodeFor(lab, &Links{Contents: contents, Course: "/course/"})
}

// CodeFor is Code with links that work on another page.
func CodeFor(lab *spec.Lab, to *Links) (template.HTML, error) {
	code, err := readCode(lab)
	if err != nil {
		return "", err
	}
	code.To = to
	return code.html()
}

// RecipeHTML returns one of services.RecipeNames in the form of Code, without its title.
func RecipeHTML(name string) (template.HTML, error) {
	r, err := ReadRecipe(name)
	if err != nil {
		return "", err
	}
	return labCode{Recipes: []Recipe{r}}.html()
}

// SourceHTML returns one of Contents.Sources as a listing.
func SourceHTML(file string) (template.HTML, error) {
	l, err := readListing(strings.TrimPrefix(file, "services/"))
	if err != nil {
		return "", err
	}
	l.Shown = l.Whole
	return execute("code-source", l)
}

func (c labCode) html() (template.HTML, error) {
	if len(c.Diffs)+len(c.Recipes)+len(c.Changes) == 0 {
		return "", nil
	}
	return execute("code", c)
}

func execute(name string, data any) (template.HTML, error) {
	var out strings.Builder
	if err := codeTemplate.ExecuteTemplate(&out, name, data); err != nil {
		return "", fmt.Errorf("render the code: %w", err)
	}
	return template.HTML(out.String()), nil
}

func readCode(lab *spec.Lab) (labCode, error) {
	code := labCode{Changes: changes(lab)}
	for _, files := range lab.Diffs {
		broken, brokenErr := readListing(files.Broken)
		fixed, fixedErr := readListing(files.Fixed)
		diff, err := Diff{BrokenPath: broken.Path, Broken: broken.Text, FixedPath: fixed.Path, Fixed: fixed.Text}.Compare()
		if err := errors.Join(brokenErr, fixedErr, err); err != nil {
			return labCode{}, err
		}
		code.Diffs = append(code.Diffs, diffListing{diff})
	}
	for _, name := range lab.Code {
		r, err := ReadRecipe(name)
		if err != nil {
			return labCode{}, err
		}
		code.Recipes = append(code.Recipes, r)
	}
	return code, nil
}

// borrowedJava is how a comment names a file of another recipe: "Shed.java from the recipe shed".
var borrowedJava = regexp.MustCompile(`(\w+\.java)(?: from|, in) the recipe (\w+)`)

// ReadRecipe reads one of services.RecipeNames.
func ReadRecipe(name string) (Recipe, error) {
	i := slices.Index(services.RecipeNames(), name)
	if i < 0 {
		return Recipe{}, fmt.Errorf("no recipe is called %q; the recipes are %s", name, strings.Join(services.RecipeNames(), ", "))
	}
	var listings []listing
	for _, file := range services.Recipes[i].Files() {
		l, err := readListing(file)
		if err != nil {
			return Recipe{}, err
		}
		listings = append(listings, l)
	}
	r := Recipe{Title: services.Recipes[i].Title, Dir: "services/" + services.Recipes[i].Dir, Go: listings[0], Beside: listings[1:]}
	for _, needed := range r.Go.Needs {
		imported, err := ReadRecipe(needed)
		if err != nil {
			return Recipe{}, err
		}
		r.Imported = append(r.Imported, imported.Go)
	}
	for _, l := range r.Beside {
		for _, named := range borrowedJava.FindAllStringSubmatch(l.Whole, -1) {
			borrowed, err := readListing("recipes/" + named[2] + "/" + named[1])
			if err != nil {
				return Recipe{}, err
			}
			r.Borrowed = append(r.Borrowed, borrowed)
		}
	}
	for paragraph := range strings.SplitSeq(strings.Replace(r.Go.PackageDoc, "Package "+name, "This code", 1), "\n\n") {
		r.About = append(r.About, strings.Join(strings.Fields(paragraph), " "))
	}
	if !services.Recipes[i].HasLabValues() {
		r.About = append(r.About, "You can copy these files. Their sizes and times are examples, and can differ from the lab's.")
	}
	return r, nil
}
