package lesson

import (
	"maps"
	"slices"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/spec"
)

// variantChanges is how a fixed variant differs from a broken one. Both are named by their titles.
type variantChanges struct {
	Broken, Fixed string
	Settings      []settingChange
}

type settingChange struct{ Name, From, To string }

// changes compares each fixed variant with the first broken one.
func changes(lab *spec.Lab) (all []variantChanges) {
	if lab.Short == nil {
		return nil
	}
	var broken []spec.Variant
	for _, v := range lab.Variants {
		if v.Role == "broken" {
			broken = append(broken, v)
		}
	}
	for _, fixed := range lab.Variants {
		if fixed.Role != "fixed" || len(broken) == 0 {
			continue
		}
		if changed := changesBetween(lab, broken[0], fixed); len(changed.Settings) > 0 {
			all = append(all, changed)
		}
	}
	return all
}

func changesBetween(lab *spec.Lab, broken, fixed spec.Variant) variantChanges {
	changed := variantChanges{Broken: broken.Title, Fixed: fixed.Title}
	from, to := settingsOf(lab, broken), settingsOf(lab, fixed)
	for _, name := range slices.Sorted(maps.Keys(to)) {
		if !sameValue(name, from[name], to[name]) {
			changed.Settings = append(changed.Settings, settingChange{name, from[name], to[name]})
		}
	}
	return changed
}

// sameValue takes 1s and 1000ms for the same. What is not a setting is compared as text.
func sameValue(name, a, b string) bool {
	parsedA, errA := catalog.Parse(name, a)
	parsedB, errB := catalog.Parse(name, b)
	return a == b || errA == nil && errB == nil && parsedA == parsedB
}

// settingsOf returns every setting of a variant, since a fix is often the default.
func settingsOf(lab *spec.Lab, v spec.Variant) map[string]string {
	values := catalog.Defaults()
	maps.Copy(values, lab.Short.PlanFor(v, nil).Settings)
	maps.Copy(values, v.Differences())
	return values
}
