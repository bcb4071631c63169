package services

import (
	"embed"
	"io/fs"
)

//go:embed spring/pom.xml spring/src/main
var springFiles embed.FS

// SpringShop returns the Maven project in spring/, without its tests.
func SpringShop() fs.FS {
	shop, _ := fs.Sub(springFiles, "spring") // fails only for a path that is not valid
	return shop
}
