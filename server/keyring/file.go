package keyring

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"interlock/db"
	"interlock/server/wire"
)

const maxKeyFile = 4 << 10

// Load returns the ring whose master key is in the data directory, and makes
// the key if there is none and the database is not yet tied to one.
func Load(ctx context.Context, q *db.Queries, dataDir string) (*Ring, error) {
	claimed, err := q.InstallationIsClaimed(ctx)
	if err != nil {
		return nil, fmt.Errorf("check the master key: %w", err)
	}
	path := filepath.Join(dataDir, "master.key")
	text, err := wire.ReadFile(path, maxKeyFile)
	if errors.Is(err, fs.ErrNotExist) {
		if claimed {
			return nil, fmt.Errorf("this database is already set up, and %s has no master.key: %s", dataDir, keyAdvice)
		}
		if err = create(path); err == nil {
			text, err = wire.ReadFile(path, maxKeyFile)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("load the master key: %w", err)
	}
	ring, err := Parse(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return ring, nil
}

// create links a finished file into place, so that a crash leaves no half key
// and replicas that start together agree on one.
func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".key-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }()
	_, err = f.WriteString(Generate() + "\n")
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Link(f.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
