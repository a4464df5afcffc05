package db_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/db/dbtest"
)

func TestUUIDsAndTimesSurviveARoundTrip(t *testing.T) {
	t.Parallel()
	type row struct {
		ID            uuid.UUID
		Some, None    *uuid.UUID
		List          []uuid.UUID
		Holes         []*uuid.UUID
		At            time.Time
		Times         []time.Time
		AsSeenByTheDB string
	}
	id, at := uuid.New(), time.Date(2027, 1, 2, 3, 4, 5, 6000, time.UTC)
	want := row{id, &id, nil, []uuid.UUID{id, uuid.Nil}, []*uuid.UUID{nil, &id}, at, []time.Time{at}, id.String()}
	var got row
	err := dbtest.Pool(t).QueryRow(t.Context(),
		`SELECT $1::uuid, $2::uuid, $3::uuid, $4::uuid[], $5::uuid[], $6::timestamptz, $7::timestamptz[], $1::text`,
		want.ID, want.Some, want.None, want.List, want.Holes, at.In(time.FixedZone("", 3600)), want.Times).
		Scan(&got.ID, &got.Some, &got.None, &got.List, &got.Holes, &got.At, &got.Times, &got.AsSeenByTheDB)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestOptionsReachTheSession(t *testing.T) {
	t.Parallel()
	pool, err := db.Open(t.Context(), dbtest.EmptyURL(t), db.Options{MaxConns: 3, Settings: map[string]string{"lock_timeout": "7s"}})
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	var timeout string
	if err := pool.QueryRow(t.Context(), "SHOW lock_timeout").Scan(&timeout); err != nil || timeout != "7s" || pool.Config().MaxConns != 3 {
		t.Fatalf("lock_timeout %q, %d connections, %v", timeout, pool.Config().MaxConns, err)
	}
}

func TestErrorsNeverShowThePassword(t *testing.T) {
	t.Parallel()
	for _, url := range []string{
		"postgres://user:hunter2@/db?host=" + t.TempDir(),
		"postgres://user:hunter2%zz@/db",
		"postgres://user@/db?password=hunter2&sslmode=sometimes",
		"password = 'hunter2",
	} {
		if _, err := db.Open(t.Context(), url, db.Options{}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Open(%q) = %v", url, err)
		}
	}
}
