package render

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io"
	"io/fs"
)

//go:embed page
var pageFiles embed.FS

// CodeCSS styles listings of code. It takes its colours from the text around it.
//
//go:embed page/code.css
var CodeCSS string

// Templates can write pages.
type Templates struct{ set *template.Template }

// Frame has the shell of a page, its styles, and the template "chart".
var Frame = Templates{template.New("").Funcs(template.FuncMap{
	"number":   Number,
	"duration": func(ms float64) string { return Duration(&ms).String() },
	"share":    func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) },
})}.With(pageFiles)

// With adds the files of the folder page. They are part of the program, so a mistake in one panics.
func (t Templates) With(files fs.FS) Templates {
	return Templates{template.Must(template.Must(t.set.Clone()).ParseFS(files, "page/*"))}
}

// A Shell is what surrounds the content of every page: its head, its styles and its links to other pages.
type Shell struct {
	Title          string
	Links          []Link
	Previous, Next *Link
	// Slides is the address of the script that presents the page. Without it, the page may load no script.
	Slides string
	// Scripted adds Script to the page.
	Scripted bool
}

// A Link leads to another page.
type Link struct{ Text, URL string }

// Write writes one page, whose content is the named template.
func (t Templates) Write(w io.Writer, s Shell, name string, data any) error {
	// Half a page would look like a whole one, so nothing is written until all of it exists.
	var content, whole bytes.Buffer
	err := t.set.ExecuteTemplate(&content, name, data)
	if err == nil {
		err = t.set.ExecuteTemplate(&whole, "shell.html", struct {
			Shell
			Content template.HTML
		}{s, template.HTML(content.String())}) //nolint:gosec // html/template has just escaped it
	}
	if err != nil {
		return fmt.Errorf("render the page %q: %w", s.Title, err)
	}
	_, err = whole.WriteTo(w)
	return err
}
