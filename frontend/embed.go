// Package frontend holds the built pages of the window.
package frontend

import (
	"embed"
	"io/fs"
)

//go:embed all:dist
var dist embed.FS

// Assets returns the files that Vite built.
func Assets() (fs.FS, error) { return fs.Sub(dist, "dist") }
