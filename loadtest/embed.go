// Package loadtest holds the files that travel inside the lab program.
package loadtest

import "embed"

// Labs has a folder labs/NN-name for each built-in lab, with lab.yaml, its lesson, README.md,
// and the result of one run, recorded.json.
//
//go:embed labs
var Labs embed.FS

// Exercises has a folder exercises/NN-name for each exercise, with exercise.yaml, its task, README.md,
// and the load that checks it, lab.yaml. Its folder spring, if it has one, is the same exercise in Spring.
//
//go:embed exercises
var Exercises embed.FS

// Scripts has the k6 scripts, under k6/.
//
//go:embed k6/*.js
var Scripts embed.FS

// Drawing has the console's drawing of a gate, which the site's simulation also uses.
//
//go:embed internal/console/page/dom.js internal/console/page/gate.js internal/console/page/gate.css
var Drawing embed.FS
