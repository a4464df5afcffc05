package demo

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"interlock/server/bundles"
	"interlock/server/policy"
)

//go:embed bundle
var bundleFiles embed.FS

// activateBundle also leaves the files in the data folder, to edit and try.
func (s *seeder) activateBundle(ctx context.Context) error {
	entries, err := fs.ReadDir(bundleFiles, "bundle")
	if err != nil {
		return err
	}
	dir := s.path("bundle")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	files := policy.Files{}
	for _, entry := range entries {
		text, err := bundleFiles.ReadFile("bundle/" + entry.Name())
		if err != nil {
			return err
		}
		files[entry.Name()] = strings.Replace(string(text), "max: 20 }", fmt.Sprintf("max: %d }", s.FleetLimit), 1)
		if err := os.WriteFile(filepath.Join(dir, entry.Name()), []byte(files[entry.Name()]), 0o600); err != nil {
			return err
		}
	}

	stored, err := bundles.Create(ctx, s.tx, s.by, "", files)
	if err != nil {
		return err
	}
	if _, err := bundles.Validate(ctx, s.tx, s.by, "", stored.Hash); err != nil {
		return err
	}
	_, err = bundles.Activate(ctx, s.tx, s.by, "", stored.Hash, "")
	return err
}
