package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Files is a bundle as people keep it: file name to content.
type Files map[string]string

// The files of a bundle that are not rules.
const (
	ManifestFile = "bundle.yaml"
	TestsFile    = "tests.yaml"
)

// The size limits of a bundle's files.
const (
	MaxFiles      = 64
	MaxFileBytes  = 256 << 10
	MaxTotalBytes = 512 << 10
	maxFileName   = 100
)

// ReadDir reads the bundle in a folder: bundle.yaml, *.cedar and tests.yaml.
// Hidden files, other files and subfolders are no part of it.
func ReadDir(dir string) (Files, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("read the bundle's folder: %w", err)
	}
	files := Files{}
	for _, entry := range entries {
		// One file too many is enough for Check to refuse.
		if name := entry.Name(); belongs(name) && len(files) <= MaxFiles {
			if files[name], err = readFile(filepath.Join(dir, name)); err != nil {
				return nil, fmt.Errorf("read the bundle: %w", err)
			}
		}
	}
	if err := files.Check(); err != nil {
		return nil, err
	}
	return files.Normal(), nil
}

func readFile(path string) (string, error) {
	// Opening a pipe would wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%q is not a regular file", path)
	}
	file, err := os.Open(path) //nolint:gosec // The user names their own folder.
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	return string(content), err
}

func belongs(name string) bool { return name == ManifestFile || name == TestsFile || holdsRules(name) }

func holdsRules(name string) bool {
	return strings.EqualFold(filepath.Ext(name), ".cedar") && !strings.HasPrefix(name, ".")
}

// Check refuses, with Problems, files that cannot be stored even as a draft:
// too many, too large, wrongly named or not text.
func (f Files) Check() error {
	var r report
	if len(f) > MaxFiles {
		r.add(place{}, "a bundle may have at most %d files", MaxFiles)
		return r.err()
	}
	if _, ok := f[ManifestFile]; !ok {
		r.add(place{file: ManifestFile}, "is missing; every bundle needs a file of exactly this name")
	}
	total := 0
	for name, content := range f {
		total += len(content)
		checkFile(&r, name, content)
	}
	if total > MaxTotalBytes {
		r.add(place{}, "a bundle may hold at most %d KiB in all", MaxTotalBytes>>10)
	}
	return r.err()
}

func checkFile(r *report, name, content string) {
	unsafe := func(c rune) bool { return c == '/' || c == '\\' || c == utf8.RuneError || !unicode.IsPrint(c) }
	switch {
	case !belongs(name) || len(name) > maxFileName || strings.ContainsFunc(name, unsafe):
		r.add(place{}, "%.100q cannot be in a bundle, which holds %s, %s and NAME.cedar, with no folders and names of at most %d bytes",
			name, ManifestFile, TestsFile, maxFileName)
	case len(content) > MaxFileBytes:
		r.add(place{file: name}, "is larger than %d KiB", MaxFileBytes>>10)
	default:
		for i, line := range strings.Split(content, "\n") {
			if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
				r.add(place{name, i + 1}, "is not UTF-8 text; save the file as UTF-8")
				return
			}
		}
	}
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Normal returns the files without byte order marks and with Unix line ends,
// so that a checkout on Windows is the same bundle.
func (f Files) Normal() Files {
	normal := make(Files, len(f))
	for name, content := range f {
		normal[name] = lineEnds.Replace(strings.TrimLeft(content, "\uFEFF"))
	}
	return normal
}

// Names returns the files' names, sorted.
func (f Files) Names() []string { return slices.Sorted(maps.Keys(f)) }

// Hash returns the hex SHA-256 that names this content. It is taken over each
// normal file, in order of name, as: name, NUL, content, NUL.
func (f Files) Hash() string {
	h, normal := sha256.New(), f.Normal()
	for _, name := range f.Names() {
		h.Write([]byte(name + "\x00" + normal[name] + "\x00"))
	}
	return hex.EncodeToString(h.Sum(nil))
}
