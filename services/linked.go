package services

import (
	"embed"
	"io/fs"
)

// linked has the files that a lesson links to and that nothing else embeds.
//
//go:embed auth/internal/accounts/passwords.go labkit/adaptive/adaptive.go tools/internal/toolcall/guard.go
var linked embed.FS

// ReadFile returns any embedded file, by its path under services/.
func ReadFile(name string) ([]byte, error) {
	for _, files := range []embed.FS{Tree, Source, RecipeFiles, springFiles} {
		if text, err := fs.ReadFile(files, name); err == nil {
			return text, nil
		}
	}
	return linked.ReadFile(name)
}
