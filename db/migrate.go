package db

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"sync"

	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/database"
	migratepgx "github.com/golang-migrate/migrate/v4/database/pgx/v5"
	"github.com/golang-migrate/migrate/v4/source"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"interlock/migrations"
)

// SchemaVersion returns the number of the last migration in this binary.
func SchemaVersion() int { return schemaVersion() }

var schemaVersion = sync.OnceValue(func() int {
	names, _ := fs.Glob(migrations.FS, "*.up.sql") // fails only on a bad pattern
	last, err := source.Parse(names[len(names)-1])
	if err != nil {
		panic(fmt.Sprintf("migration %s is misnamed: %v", names[len(names)-1], err))
	}
	return int(last.Version)
})

// Migrate brings the database up to this binary's schema, and then to River's.
// Replicas that call it together take turns.
func Migrate(ctx context.Context, url string) error {
	pool, err := Open(ctx, url, Options{MaxConns: 4})
	if err != nil {
		return err
	}
	defer pool.Close()

	// River has no lock of its own. This one ends with its session, when the pool closes.
	turn, err := pool.Acquire(ctx)
	if err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	defer turn.Release()
	if _, err := turn.Exec(ctx, `SELECT pg_advisory_lock(hashtext('interlock migrate'))`); err != nil {
		return fmt.Errorf("wait for another replica's migration: %w", err)
	}

	if err := migrateGateway(pool); err != nil {
		return err
	}
	return migrateRiver(ctx, pool)
}

func migrateGateway(pool *pgxpool.Pool) error {
	files, err := iofs.New(migrations.FS, ".")
	if err != nil {
		return fmt.Errorf("read the migrations: %w", err)
	}
	// golang-migrate keeps its connection after some failures, so it gets none of the pool's.
	handle := stdlib.OpenDB(*pool.Config().ConnConfig)
	defer handle.Close()
	driver, err := migratepgx.WithInstance(handle, &migratepgx.Config{})
	if err != nil {
		return fmt.Errorf("prepare to migrate: %w", err)
	}
	defer driver.Close()

	version, dirty, err := driver.Version()
	switch {
	case err != nil:
		return fmt.Errorf("read the schema version: %w", err)
	case version > SchemaVersion():
		return fmt.Errorf("the database has schema %d, newer than this binary's %d: upgrade Interlock", version, SchemaVersion())
	case dirty:
		return dirtyError(files, version)
	}
	m, err := migrate.NewWithInstance("iofs", files, "pgx5", driver)
	if err != nil {
		return fmt.Errorf("prepare to migrate: %w", err)
	}
	if err := m.Up(); err != nil && !errors.Is(err, migrate.ErrNoChange) {
		return unmark(driver, files, err)
	}
	return nil
}

// unmark clears the dirty mark of a migration that PostgreSQL refused. Each
// runs as one transaction, so nothing of it is left. Any other failure keeps the mark.
func unmark(driver database.Driver, files source.Driver, failure error) error {
	statement, _ := errors.AsType[database.Error](failure)
	refusal, refused := errors.AsType[*pgconn.PgError](statement.OrigErr)
	version, dirty, err := driver.Version()
	if !refused || refusal.SeverityUnlocalized != "ERROR" || !dirty || err != nil {
		return fmt.Errorf("migrate: %w", cmp.Or(statement.OrigErr, failure))
	}
	return errors.Join(
		fmt.Errorf("migration %d was refused, and changed nothing: %w. Put that right and start again", version, refusal),
		driver.SetVersion(before(files, version), false),
	)
}

// before returns the version that a migration starts from.
func before(files source.Driver, version int) int {
	previous, err := files.Prev(uint(version))
	if err != nil {
		return database.NilVersion
	}
	return int(previous)
}

func dirtyError(files source.Driver, version int) error {
	retry := "DELETE FROM schema_migrations"
	if previous := before(files, version); previous != database.NilVersion {
		retry = fmt.Sprintf("UPDATE schema_migrations SET version = %d, dirty = false", previous)
	}
	return fmt.Errorf("migration %d was interrupted, and is marked dirty. It ran as one transaction: "+
		"if its changes are absent, run `%s`; if they are present, run `UPDATE schema_migrations SET dirty = false`. "+
		"Then start again", version, retry)
}

func migrateRiver(ctx context.Context, pool *pgxpool.Pool) error {
	m, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = m.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return fmt.Errorf("migrate the job queue: %w", err)
	}
	return nil
}
