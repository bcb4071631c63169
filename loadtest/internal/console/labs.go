package console

import (
	"errors"
	"html/template"
	"io"
	"net/http"
	"slices"

	"headroom/loadtest/internal/course"
	"headroom/loadtest/internal/lesson"
	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/spec"
	"headroom/services/platform/problem"
)

func (c *console) labRoutes(mux *http.ServeMux) {
	api{
		"GET /api/labs/{name}":    c.lesson,
		"POST /api/labs/{name}":   c.startRun,
		"POST /api/run/stop":      c.endRun,
		"GET /api/results/{name}": c.savedOutcome,
	}.addTo(mux)
	mux.HandleFunc("GET /code.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = io.WriteString(w, render.CodeCSS) // fails only if the client has left
	})
	mux.HandleFunc("GET /course/", serveCourse)
}

// serveCourse allows inline styles, because each page of the course carries its own.
func serveCourse(w http.ResponseWriter, r *http.Request) {
	course, err := course.Files()
	if err != nil {
		problem.Write(w, r, err)
		return
	}
	w.Header().Set("Content-Security-Policy", "default-src 'self'; script-src 'self' "+render.Shell{}.ScriptHash()+"; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'self'")
	http.StripPrefix("/course", http.FileServerFS(course)).ServeHTTP(w, r)
}

// labsCatalog is the Labs panel's part of the catalog.
type labsCatalog struct {
	Labs []map[string]string `json:"labs"`
}

func (c *console) labsCatalog() (part labsCatalog) {
	for _, lab := range c.labs {
		part.Labs = append(part.Labs, map[string]string{"name": lab.Name, "title": lab.Title})
	}
	return part
}

func (c *console) findLab(name string) (*spec.Lab, error) {
	i := slices.IndexFunc(c.labs, func(lab *spec.Lab) bool { return lab.Name == name })
	if i < 0 {
		return nil, problem.New(http.StatusNotFound, "there is no lab %.40q", name)
	}
	return c.labs[i], nil
}

// withHeadings leaves out the text before the first heading, which is the command that runs the lab.
func withHeadings(parts lesson.Parts) (html string) {
	for _, part := range parts {
		if part.Heading != "" {
			html += "<h3>" + template.HTMLEscapeString(part.Heading) + "</h3>" + string(part.HTML)
		}
	}
	return html
}

// lesson is a lab's page before it is run.
func (c *console) lesson(_ http.ResponseWriter, r *http.Request) (any, error) {
	lab, err := c.findLab(r.PathValue("name"))
	if err != nil {
		return nil, err
	}
	parts, storyErr := lesson.ServedParts(lab)
	story, _, _ := parts.Split()
	code, codeErr := lesson.Code(lab)
	choices, _ := lab.Ballot()
	return map[string]any{
		"name": lab.Name, "title": lab.Title, "story": withHeadings(story), "question": lab.Question, "choices": choices,
		"seconds": float64(len(lab.Variants)) * variantTime(lab).Seconds(), "code": code, "results": c.savedResults(lab),
	}, errors.Join(storyErr, codeErr)
}
