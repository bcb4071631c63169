package course

import (
	"fmt"
	"html/template"
	"slices"

	"headroom/loadtest"
	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/model"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// A player is the data of the template "play", and of its script.
type player struct {
	*spec.Play
	Variants []playedVariant `json:"variants"`
	Watch    []string        `json:"watch"`

	// Title is the lab's, for a page that is about more than this lab.
	Title string `json:"-"`
	// Script is the address of the script, and GateCSS the console's styles for a gate.
	Script  string       `json:"-"`
	GateCSS template.CSS `json:"-"`
}

// A playedVariant has either a Scene, or in Needs what the simulation lacks for it.
type playedVariant struct {
	Name     string          `json:"name"`
	Role     string          `json:"role"`
	Title    string          `json:"title"`
	Scene    *model.Scene    `json:"scene"`
	Needs    string          `json:"needs"`
	Recorded []result.Window `json:"recorded"`
}

// newPlayer returns nil for a lab that has no simulation. root leads from the page to the top of the site.
func newPlayer(lab *spec.Lab, root string) (*player, error) {
	if lab.Play == nil {
		return nil, nil //nolint:nilnil // the page then has no player, which is no error
	}
	recorded, err := diagnose.Recorded(lab)
	if err != nil {
		return nil, err
	}
	css, err := loadtest.Drawing.ReadFile(drawingFolder + "gate.css")
	if err != nil {
		return nil, err
	}
	p := &player{Play: lab.Play, Title: lab.Title, Watch: append([]string{}, lab.Watch...), Script: root + playPath}
	p.GateCSS = template.CSS(css) //nolint:gosec // it is part of the program
	for _, v := range lab.Variants {
		i := slices.IndexFunc(recorded.Variants, func(r result.Variant) bool { return r.Name == v.Name })
		if i < 0 {
			return nil, fmt.Errorf("%s: the recording has no variant %q", lab.Name, v.Name)
		}
		played := playedVariant{Name: v.Name, Role: v.Role, Title: v.Title, Recorded: recorded.Variants[i].Windows}
		played.Scene, played.Needs = model.NewScene(lab.Short.PlanFor(v, nil))
		p.Variants = append(p.Variants, played)
	}
	return p, p.check(lab)
}
