package labfile

import (
	"cmp"
	"slices"

	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/yamlfile"
)

func readVariants(n *yamlfile.Value) []spec.Variant {
	var variants []spec.Variant
	names := []string{spec.Knee}
	for _, item := range n.List(1) {
		item.Keys("name role", "title settings client replicas max_connections expect faults")
		v := spec.Variant{
			Name: item.Get("name").Name(&names), Role: item.Get("role").Choice("broken", "tempting", "fixed"),
			Settings: readSettings(item.Get("settings")), Client: readClient(item.Get("client")),
			Replicas: item.Get("replicas").Whole(1, spec.MaxReplicas), MaxConnections: item.Get("max_connections").Whole(40, 300),
			Expect: item.Get("expect").Choice(spec.LostMoney, spec.Crash),
		}
		v.Title = cmp.Or(item.Get("title").Text(), v.Name)
		if v.Expect != "" && v.Role == "fixed" {
			item.Get("expect").Fail("a fixed variant cannot be expected to fail")
		}
		variants = append(variants, v)
	}
	return variants
}

func readClient(n *yamlfile.Value) spec.Client {
	n.Keys("", "retries retry_after loop arrivals")
	return spec.Client{
		Retries:    n.Get("retries").Whole(0, 10),
		RetryAfter: n.Get("retry_after").Choice("ignore", "honour") == "honour",
		OpenLoop:   n.Get("loop").Choice("open") == "open",
		Arrivals:   n.Get("arrivals").Choice(spec.Even, spec.Random),
	}
}

// readSweep reads the setting of which the variants are steps.
func readSweep(n *yamlfile.Value, lab *spec.Lab, variants *yamlfile.Value) {
	if n.Keys("setting", "guide"); n == nil || n.Err() != nil {
		return
	}
	lab.Sweep = n.Get("setting").Text()
	var values []float64
	for _, item := range variants.Items() {
		step := item.Get("settings").Get(lab.Sweep)
		if step == nil {
			item.Fail("each variant of a sweep must set %s", lab.Sweep)
			return
		}
		values = append(values, step.Number(1, 1e9))
	}
	if !slices.IsSorted(values) || len(slices.Compact(values)) < max(2, len(variants.Items())) {
		variants.Fail("a sweep needs two or more variants, with %s rising from each to the next", lab.Sweep)
	}
	if guide := n.Get("guide"); guide != nil {
		guide.Keys("label per_core plus", "")
		lab.Guide = &spec.Guide{
			Label: guide.Get("label").Text(), PerCore: guide.Get("per_core").Number(0, 1000), Plus: guide.Get("plus").Number(0, 1000),
		}
	}
}
