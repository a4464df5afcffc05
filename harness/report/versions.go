package report

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"runtime"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"interlock/harness/driver"
	"interlock/harness/rig"
	"interlock/harness/trial"
)

// VersionsAt asks a suite's gateway, its database and its stories what they are.
func VersionsAt(t *trial.T) []Version {
	var ready struct {
		Version, Commit string
		Schema          any
	}
	answer, err := rig.Client{URL: t.Rig.URL}.Do(t.Context(), http.MethodGet, "/health/ready", nil)
	t.Must(err)
	t.Must(json.Unmarshal(answer.Body, &ready, json.MatchCaseInsensitiveNames(true)))
	conn, err := pgx.Connect(t.Context(), t.DatabaseURL("postgres"))
	t.Must(err)
	defer conn.Close(context.Background())

	versions := []Version{
		{"Interlock", fmt.Sprintf("%s, commit %s, schema %v", ready.Version, ready.Commit, ready.Schema)},
		{"PostgreSQL", conn.PgConn().ParameterStatus("server_version")},
		{"Harness", fmt.Sprintf("%s on %s/%s, %d cores", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())},
	}
	for _, file := range driver.Exports {
		versions = append(versions, Version{file, fmt.Sprintf("SHA-256 %x", sha256.Sum256([]byte(driver.Download(t, file))))})
	}
	return versions
}
