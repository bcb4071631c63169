package labfile

import (
	"cmp"
	"slices"

	"headroom/loadtest/internal/spec"
)

func readVariants(n *value) []spec.Variant {
	var variants []spec.Variant
	names := []string{spec.Knee}
	for _, item := range n.list(1) {
		item.keys("name role", "title settings client replicas max_connections expect faults")
		v := spec.Variant{
			Name: readName(item.get("name"), &names), Role: item.get("role").choice("broken", "tempting", "fixed"),
			Settings: readSettings(item.get("settings")), Client: readClient(item.get("client")),
			Replicas: item.get("replicas").whole(1, spec.MaxReplicas), MaxConnections: item.get("max_connections").whole(40, 300),
			Expect: item.get("expect").choice(spec.LostMoney, spec.Crash),
		}
		v.Title = cmp.Or(item.get("title").text(), v.Name)
		if v.Expect != "" && v.Role == "fixed" {
			item.get("expect").fail("a fixed variant cannot be expected to fail")
		}
		variants = append(variants, v)
	}
	return variants
}

func readClient(n *value) spec.Client {
	n.keys("", "retries retry_after loop arrivals")
	return spec.Client{
		Retries:    n.get("retries").whole(0, 10),
		RetryAfter: n.get("retry_after").choice("ignore", "honour") == "honour",
		OpenLoop:   n.get("loop").choice("open") == "open",
		Arrivals:   n.get("arrivals").choice(spec.Even, spec.Random),
	}
}

// readSweep reads the setting of which the variants are steps.
func readSweep(n *value, lab *spec.Lab, variants *value) {
	if n.keys("setting", "guide"); n == nil || n.err != nil {
		return
	}
	lab.Sweep = n.get("setting").text()
	var values []float64
	for _, item := range variants.items() {
		step := item.get("settings").get(lab.Sweep)
		if step == nil {
			item.fail("each variant of a sweep must set %s", lab.Sweep)
			return
		}
		values = append(values, step.number(1, 1e9))
	}
	if !slices.IsSorted(values) || len(slices.Compact(values)) < max(2, len(variants.items())) {
		variants.fail("a sweep needs two or more variants, with %s rising from each to the next", lab.Sweep)
	}
	if guide := n.get("guide"); guide != nil {
		guide.keys("label per_core plus", "")
		lab.Guide = &spec.Guide{
			Label: guide.get("label").text(), PerCore: guide.get("per_core").number(0, 1000), Plus: guide.get("plus").number(0, 1000),
		}
	}
}
