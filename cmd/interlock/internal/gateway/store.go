package gateway

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"interlock/db"
	"interlock/db/local"
	"interlock/server/keyring"
)

// StoreOptions says where a gateway's state is.
type StoreOptions struct {
	DataDir     string
	DatabaseURL string // empty means a private PostgreSQL under DataDir
	MasterKey   string // empty means the key file in DataDir
}

// Store is an installation's database, at this binary's schema, and its keys.
type Store struct {
	DatabaseURL string
	DB          *pgxpool.Pool
	Ring        *keyring.Ring
	private     *local.Server
}

// OpenStore starts the database if it is private, migrates it, and checks the master key.
func OpenStore(ctx context.Context, o StoreOptions) (_ *Store, err error) {
	s := &Store{}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	if err := s.migrate(ctx, o); err != nil {
		return nil, err
	}
	// A plan made while a table was empty outlives that, so none may rest on scanning it.
	indexed := map[string]string{"enable_seqscan": "off", "jit": "off"}
	if s.DB, err = db.Open(ctx, s.DatabaseURL, db.Options{MaxConns: 12, Settings: indexed}); err != nil {
		return nil, err
	}
	return s, pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error { return s.openRing(ctx, db.New(tx), o) })
}

// openRing holds the installation's lock, so that of replicas that start
// together with empty folders only the first makes a key.
func (s *Store) openRing(ctx context.Context, q *db.Queries, o StoreOptions) (err error) {
	if err := q.InstallationLock(ctx); err != nil {
		return fmt.Errorf("check the master key: %w", err)
	}
	if o.MasterKey != "" {
		s.Ring, err = keyring.Parse(o.MasterKey)
	} else {
		s.Ring, err = keyring.Load(ctx, q, o.DataDir)
	}
	if err != nil {
		return err
	}
	return s.Ring.Claim(ctx, q)
}

// Migrate brings the schema up to date, and needs no key.
func Migrate(ctx context.Context, o StoreOptions) error {
	s := &Store{}
	return errors.Join(s.migrate(ctx, o), s.Close())
}

func (s *Store) migrate(ctx context.Context, o StoreOptions) (err error) {
	if s.DatabaseURL = o.DatabaseURL; s.DatabaseURL == "" {
		if err := os.MkdirAll(o.DataDir, 0o700); err != nil {
			return fmt.Errorf("make the data directory: %w", err)
		}
		if s.private, err = local.Start(ctx, o.DataDir); err != nil {
			return err
		}
		s.DatabaseURL = s.private.URL()
	}
	return db.Migrate(ctx, s.DatabaseURL)
}

// Close lets go of the database.
func (s *Store) Close() error {
	if s.DB != nil {
		s.DB.Close()
	}
	if s.private != nil {
		return s.private.Stop()
	}
	return nil
}
