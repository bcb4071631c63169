package lesson

import (
	"path"
	"slices"

	"headroom/loadtest/internal/catalog"
)

// explainedChanges are settings that mean the same, such as the permits of three dependencies.
type explainedChanges struct {
	Meaning string
	Changes []settingChange
}

func explain(changes []settingChange) (groups []explainedChanges) {
	for _, change := range changes {
		words := meaning(change.Name)
		i := slices.IndexFunc(groups, func(g explainedChanges) bool { return g.Meaning == words })
		if i < 0 {
			i, groups = len(groups), append(groups, explainedChanges{Meaning: words})
		}
		groups[i].Changes = append(groups[i].Changes, change)
	}
	return groups
}

// differences explains spec.Variant.Differences, which no service declares. * is the name of a database session.
var differences = map[string]string{
	"replicas":           "How many copies of the order service run.",
	"max_connections":    "The most connections that PostgreSQL accepts.",
	"client.retries":     "How many times a client tries again after a 503.",
	"client.retry_after": "Whether a client waits as long as Retry-After asks before it tries again.",
	"client.loop":        "In an open loop, clients send at a fixed rate and do not wait for earlier answers.",
	"client.arrivals":    "Whether requests arrive evenly or at random.",
	"*.lock_timeout":     "How long the statement may wait for a lock before it fails and leaves the queue. 0s is for ever.",
	"*.retry_every":      "The pause before the statement is tried again. 0s means one attempt only.",
}

func meaning(name string) string {
	for _, d := range catalog.Declarations() {
		if d.Name == name {
			return d.Help
		}
	}
	if words, ok := differences[name]; ok {
		return words
	}
	return differences["*"+path.Ext(name)]
}
