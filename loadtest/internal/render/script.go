package render

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
)

var (
	//go:embed script/copy.js
	copyScript string
	//go:embed script/place.js
	placeScript string
)

// Script copies listings and keeps the reader's place. It stands in the page, so that a report stays one file.
func (Shell) Script() template.JS {
	return template.JS(copyScript + placeScript) //nolint:gosec // it is part of the program
}

// ScriptHash is the source that lets Script, and no other inline script, run under a Content-Security-Policy.
func (s Shell) ScriptHash() string {
	sum := sha256.Sum256([]byte(s.Script()))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
