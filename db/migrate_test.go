package db_test

import (
	"regexp"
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

func execute(t *testing.T, conn *pgx.Conn, statement string) {
	t.Helper()
	if _, err := conn.Exec(t.Context(), statement); err != nil {
		t.Fatal(err)
	}
}

func TestAMigrationThatIsRefusedRunsAgainOnceItsCauseIsGone(t *testing.T) {
	t.Parallel()
	// Each is made part of the way through its migration.
	for table, want := range map[string]string{"spaces": "migration 1 was refused", "agents": "migration 2 was refused"} {
		url := dbtest.EmptyURL(t)
		conn := connect(t, url)
		execute(t, conn, "CREATE TABLE "+table+" ()")
		if err := db.Migrate(t.Context(), url); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "already exists") {
			t.Fatalf("got %v, want %q and its cause", err, want)
		}
		execute(t, conn, "DROP TABLE "+table)
		if err := db.Migrate(t.Context(), url); err != nil {
			t.Error(err)
		}
	}
}

func TestAnInterruptedMigrationNamesAStatementThatLetsItRunAgain(t *testing.T) {
	t.Parallel()
	url := dbtest.EmptyURL(t)
	conn := connect(t, url)
	execute(t, conn, `CREATE FUNCTION interrupt() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
			IF to_regclass('agents') IS NOT NULL THEN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60); END IF;
		END $$;
		CREATE EVENT TRIGGER interrupt ON ddl_command_end EXECUTE FUNCTION interrupt()`)
	if db.Migrate(t.Context(), url) == nil {
		t.Fatal("the migration outlived its connection")
	}
	execute(t, conn, "DROP EVENT TRIGGER interrupt")

	err := db.Migrate(t.Context(), url)
	if err == nil {
		t.Fatal("a dirty schema was accepted")
	}
	advice := regexp.MustCompile("migration 2 was interrupted.*absent, run `(.*?)`").FindStringSubmatch(err.Error())
	if advice == nil {
		t.Fatal(err)
	}
	execute(t, conn, advice[1])
	if err := db.Migrate(t.Context(), url); err != nil {
		t.Error(err)
	}
}
