// Package console serves the built web console. It knows nothing of who is
// asking: the pages hold no data, and get theirs from the GraphQL API.
package console

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"embed"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"
	"sync"
)

//go:embed dist
var dist embed.FS

//go:embed dist/index.html
var index []byte

// nonceWord stands in index.html where each answer's nonce goes. The nonce
// admits the style elements of dialogs and editors, and never a script.
const nonceWord = "CSP_NONCE"

const policy = "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-" + nonceWord + "'; img-src 'self' data:; font-src 'self'; " +
	"connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// Handler serves the console's files, and index.html for the path of any page.
func Handler() http.Handler {
	files := builtFiles()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		nonce := rand.Text()
		w.Header().Set("Content-Security-Policy", strings.Replace(policy, nonceWord, nonce, 1))
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		switch f := files[r.URL.Path]; {
		case r.Method != http.MethodGet && r.Method != http.MethodHead, f == nil && !isPage(r.URL.Path):
			http.NotFound(w, r)
		case f != nil:
			f.serve(w, r)
		default:
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.Header().Set("Cache-Control", "no-store")
			_, _ = w.Write(bytes.ReplaceAll(index, []byte(nonceWord), []byte(nonce)))
		}
	})
}

// isPage keeps a missing script, or a mistyped probe or API route, from getting a page and a 200.
func isPage(urlPath string) bool {
	for _, prefix := range []string{"/assets/", "/api/", "/auth/", "/health", "/metrics", "/."} {
		if strings.HasPrefix(urlPath, prefix) {
			return false
		}
	}
	return path.Ext(urlPath) == ""
}

// file is read and compressed when it is first asked for.
type file struct {
	plain, gzipped func() []byte
}

func builtFiles() map[string]*file {
	files := map[string]*file{}
	// Reading an embedded file, or writing to a buffer, cannot fail.
	_ = fs.WalkDir(dist, "dist", func(name string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() || name == "dist/index.html" {
			return nil
		}
		plain := sync.OnceValue(func() []byte {
			content, _ := dist.ReadFile(name)
			return content
		})
		files[strings.TrimPrefix(name, "dist")] = &file{plain: plain, gzipped: sync.OnceValue(func() []byte {
			var out bytes.Buffer
			zip, _ := gzip.NewWriterLevel(&out, gzip.BestCompression)
			_, _ = zip.Write(plain())
			_ = zip.Close()
			return out.Bytes()
		})}
		return nil
	})
	return files
}

func (f *file) serve(w http.ResponseWriter, r *http.Request) {
	header, content := w.Header(), f.plain
	header.Set("Cache-Control", "public, max-age=3600")
	if strings.HasPrefix(r.URL.Path, "/assets/") { // their names hold a hash of their content
		header.Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	if ext := path.Ext(r.URL.Path); ext == ".woff2" { // compressed already
		header.Set("Content-Type", "font/woff2")
	} else {
		header.Set("Content-Type", mime.TypeByExtension(ext))
		header.Set("Vary", "Accept-Encoding")
		if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
			header.Set("Content-Encoding", "gzip")
			content = f.gzipped
		}
	}
	_, _ = w.Write(content())
}
