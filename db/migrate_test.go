package db_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/db/dbtest"
)

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(t.Context()) })
	return conn
}

func TestReplicasMayMigrateTogether(t *testing.T) {
	t.Parallel()
	url := dbtest.EmptyURL(t)
	var replicas sync.WaitGroup
	for range 4 {
		replicas.Go(func() {
			if err := db.Migrate(t.Context(), url); err != nil {
				t.Error(err)
			}
		})
	}
	replicas.Wait()
	var version int
	err := connect(t, url).QueryRow(t.Context(), `SELECT version FROM schema_migrations WHERE NOT dirty AND to_regclass('river_job') IS NOT NULL`).Scan(&version)
	if err != nil || version != db.SchemaVersion() {
		t.Fatalf("schema %d, %v; want %d", version, err, db.SchemaVersion())
	}
}

func TestMigrateRefusesASchemaItCannotTrust(t *testing.T) {
	t.Parallel()
	for change, want := range map[string]string{"version = version + 1": "upgrade Interlock", "dirty = true": "UPDATE schema_migrations SET version"} {
		url := dbtest.URL(t)
		if _, err := connect(t, url).Exec(t.Context(), "UPDATE schema_migrations SET "+change); err != nil {
			t.Fatal(err)
		}
		if err := db.Migrate(t.Context(), url); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %s: got %v, want advice to %q", change, err, want)
		}
	}
}
