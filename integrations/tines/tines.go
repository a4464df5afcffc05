// Package tines holds the story exports that a Tines builder imports, and
// serves them. It runs nothing: the JSON files are the integration.
package tines

import (
	"embed"
	"io/fs"
	"net/http"
)

//go:embed *.json
var exports embed.FS

// Routes offers each export for download. They hold no secret, so it asks for no token.
func Routes(mux *http.ServeMux) {
	files, _ := fs.Glob(exports, "*.json") // only a bad pattern fails
	for _, file := range files {
		mux.HandleFunc("GET /tines/"+file, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Disposition", `attachment; filename="`+file+`"`)
			w.Header().Set("Cache-Control", "no-cache")
			http.ServeFileFS(w, r, exports, file)
		})
	}
}
